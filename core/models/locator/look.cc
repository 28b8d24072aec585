#include "core/models/locator/look.h"

#include <ranges>

#include "core/archive/archive.h"

namespace scene::locator {
namespace {

Matrix probabilities_of(Matrix logits) {
  require_intact(logits.allFinite(), "its detector's weights overflow");
  for (Index row = 0; row < logits.rows(); ++row) kernels::softmax_in_place(row_cells(logits, row));
  return logits;
}

Reading reading_of(const Box& box, const Eigen::Ref<const Matrix>& edges, Row names,
                   cv::Size grid) {
  const Eigen::Map<const Row> offsets(kOffsets.data(), kOffsets.size());
  Reading reading{box, clipped(moved(box, edges), grid),
                  edges.middleCols<3>(kNoOffset - 1).rowwise().sum().array().max(1e-4F).log(),
                  edges.lazyProduct(offsets.cwiseAbs().transpose()), std::move(names)};
  std::ranges::sort(reading.in_place);
  std::ranges::sort(reading.off, std::greater());
  return reading;
}

}  // namespace

Look::Look(std::span<const Part> parts, const Sight& sight, Job& job)
    : parts_(parts), view_(sight), passes_(parts.size()), job_(job) {
  for (size_t part = 0; part < parts.size(); ++part) {
    parts[part].trunk.run(view_.tokens, view_.grid, passes_[part]);
    require_intact(passes_[part].outputs.allFinite(), "its detector's weights overflow");
  }
}

std::vector<Reading> Look::read(std::span<const Box> boxes) const {
  constexpr Index kBatch = 128;
  std::vector<Reading> readings;
  for (const std::span<const Box> batch : boxes | std::views::chunk(kBatch)) {
    const EdgeStrips strips(view_, batch);
    const Matrix pooling = view_.pooling_of(batch);
    Matrix edges = Matrix::Zero(4 * pooling.rows(), std::ssize(kOffsets));
    Matrix names = Matrix::Zero(pooling.rows(), parts_.front().names.classes());
    for (const auto& [part, pass] : std::views::zip(parts_, passes_)) {
      edges += part.edges.logits(strips.inputs(pass.outputs));
      names += part.names.logits(naming_inputs(view_, pass.hidden.back(), batch, pooling));
    }
    edges = probabilities_of(edges / parts_.size());
    names = probabilities_of(names / parts_.size());
    for (Index row = 0; row < names.rows(); ++row)
      readings.push_back(
          reading_of(batch[row], edges.middleRows(4 * row, 4), names.row(row), grid()));
    job_.checkpoint();
  }
  return readings;
}

std::vector<Detection> Look::detect() const {
  constexpr float kLeastFit = 0.1F;
  constexpr double kRepeat = 0.5;
  Matrix outputs = Matrix::Zero(grid().area(), kCellOutputs);
  for (const Trunk::Pass& pass : passes_) outputs += pass.outputs.leftCols(kCellOutputs);
  const std::vector<CellBox> first =
      best_cell_boxes(outputs / passes_.size(), grid(), kLeastFit, std::max(48, grid().area() / 8));
  std::vector boxes(std::from_range, first | std::views::transform(&CellBox::box));
  std::ranges::transform(read(boxes), boxes.begin(), &Reading::mended);
  std::vector<Detection> all;
  for (Reading& reading : read(boxes)) {
    Detection found{std::move(reading), first[all.size()].fit};
    found.names.head(found.names.size() - 1).maxCoeff(&found.label);
    found.score = found.fit * std::sqrt(found.objectness());
    all.push_back(std::move(found));
  }
  std::ranges::stable_sort(all, std::greater(), &Detection::score);
  std::vector<Detection> kept;
  for (Detection& found : all) {
    const auto repeats = [&](const Detection& other) {
      return intersection_over_union(other.box, found.box) > kRepeat;
    };
    if (std::ranges::none_of(kept, repeats)) kept.push_back(std::move(found));
  }
  return kept;
}

}  // namespace scene::locator
