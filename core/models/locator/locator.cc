#include "core/models/locator/locator.h"

#include "core/archive/archive.h"
#include "core/kernels/products.h"

namespace scene::locator {
namespace {

constexpr Index kShapeLength = 4;

Index picture_length(Index token_length) { return token_length / 4; }

}  // namespace

void Locator::require_shape(Index token_length, Index labels) const {
  if (empty()) return;
  require_intact(projection.size() == 1 && projection.front().inputs() == token_length,
                 "its detector's parts");
  const Index length = projection.front().outputs();
  for (const auto& [trunk, edges, names] : parts) {
    trunk.require_shape(length, kTrunkOutputs);
    require_intact(edges.inputs() == EdgeStrips::width() &&
                       edges.classes() == std::ssize(kOffsets) &&
                       names.inputs() == naming_width(trunk.channels(), length) &&
                       names.classes() == labels + 1,
                   "its detector's networks");
  }
}

Index naming_width(Index channels, Index token_length) {
  return channels + token_length + picture_length(token_length) + kShapeLength;
}

Matrix naming_inputs(const View& view, const Matrix& hidden, std::span<const Box> boxes,
                     const Matrix& pooling) {
  const Matrix of_hidden = product(pooling, hidden);
  const Matrix of_tokens = product(pooling, view.tokens);
  const Matrix picture = product(Matrix::Constant(1, hidden.rows(), 1.0F / view.grid.area()),
                                 view.tokens.leftCols(picture_length(view.tokens.cols())))
                             .replicate(pooling.rows(), 1);
  Matrix shapes(pooling.rows(), kShapeLength);
  for (Index row = 0; row < shapes.rows(); ++row) {
    const Box& box = boxes[row];
    shapes.row(row) =
        Eigen::RowVector4d(std::log(box.w), std::log(box.h), 2 * std::log(box.w / box.h),
                           4 * box.centre_y() / view.grid.height - 2)
            .cast<float>();
  }
  return side_by_side({&of_hidden, &of_tokens, &picture, &shapes});
}

}  // namespace scene::locator
