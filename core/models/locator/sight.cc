#include "core/models/locator/sight.h"

#include "core/features/backbone/pooling.h"
#include "core/imaging/picture.h"
#include "core/models/locator/pyramid.h"

namespace scene::locator {

Sight Sight::of(const backbone::Tokens& tokens, const Projection& projection,
                std::string_view pixels, int resolution) {
  const Matrix components = projection.apply(tokens.patches);
  const Row steps = components.cwiseAbs().rowwise().maxCoeff().cwiseMax(1e-6F).transpose() / 127;
  const int64_t area = int64_t{resolution} * resolution;
  return {tokens.picture, tokens.grid,
          (steps.cwiseInverse().asDiagonal() * components).array().rint().cast<int8_t>(), steps,
          encode_jpeg(shrunk_to(decode_stored_picture(pixels, area).rgb, area))};
}

View::View(const Sight& sight)
    : grid(sight.grid),
      tokens(sight.levels.rows(), sight.levels.cols()),
      pyramid(pyramid_of(decode_picture(sight.jpeg, INT32_MAX).rgb)) {
  for (Index patch = 0; patch < tokens.rows(); ++patch) {
    const float step = sight.steps(patch);
    std::ranges::transform(row_cells(sight.levels, patch), tokens.row(patch).data(),
                           [step](int8_t level) { return step * static_cast<float>(level); });
  }
}

Matrix View::pooling_of(std::span<const Box> boxes) const {
  // Exact zeros, which products pass over, in place of numbers that are too small to be quick.
  const auto weights_of = [](int patches, double centre, double side) {
    Row weights = backbone::bell(0, patches, centre, side);
    weights = (weights.array() < 0.2F * weights.maxCoeff()).select(0, weights);
    return Row(weights / weights.sum());
  };
  Matrix pooling(std::ssize(boxes), grid.area());
  for (Index row = 0; row < pooling.rows(); ++row) {
    const Box& box = boxes[row];
    Eigen::Map<Matrix>(pooling.row(row).data(), grid.height, grid.width).noalias() =
        weights_of(grid.height, box.centre_y(), box.h).transpose() *
        weights_of(grid.width, box.centre_x(), box.w);
  }
  return pooling;
}

bool Drawn::is_in_crowd(const Box& box) const {
  return std::ranges::any_of(crowds,
                             [&](const Box& crowd) { return share_inside(box, crowd) > 0.5; });
}

std::pair<double, Index> Drawn::nearest(const Box& box, Index except) const {
  std::pair<double, Index> best{0, -1};
  for (Index place = 0; place < std::ssize(objects); ++place) {
    const double shared = intersection_over_union(box, objects[place].box);
    if (place != except && shared > best.first) best = {shared, place};
  }
  return best;
}

Box clipped(const Box& box, cv::Size grid) {
  constexpr double kThinnest = 0.02;
  const double x = std::clamp(box.x, 0.0, grid.width - kThinnest);
  const double y = std::clamp(box.y, 0.0, grid.height - kThinnest);
  return {x, y, std::max(kThinnest, std::min<double>(box.right(), grid.width) - x),
          std::max(kThinnest, std::min<double>(box.bottom(), grid.height) - y)};
}

}  // namespace scene::locator
