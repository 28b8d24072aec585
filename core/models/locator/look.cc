#include "core/models/locator/look.h"

#include <ranges>

#include "core/archive/archive.h"
#include "core/models/locator/knob.h"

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

Look::Look(std::span<const Half> halves, const Sight& sight, Job& job)
    : halves_(halves), view_(sight), passes_(halves.size()), job_(job) {
  for (size_t half = 0; half < halves.size(); ++half) {
    halves[half].trunk.run(view_.tokens, view_.grid, passes_[half]);
    require_intact(passes_[half].outputs.allFinite(), "its detector's weights overflow");
  }
}

std::vector<Reading> Look::read(std::span<const Box> boxes) const {
  constexpr Index kBatch = 128;
  std::vector<Reading> readings;
  for (const std::span<const Box> batch : boxes | std::views::chunk(kBatch)) {
    const EdgeStrips strips(view_, batch);
    const Matrix pooling = view_.pooling_of(batch);
    Matrix edges = Matrix::Zero(4 * pooling.rows(), std::ssize(kOffsets));
    Matrix names = Matrix::Zero(pooling.rows(), halves_.front().names.classes());
    for (const auto& [half, pass] : std::views::zip(halves_, passes_)) {
      edges += half.edges.logits(strips.inputs(pass.outputs));
      names += half.names.logits(naming_inputs(view_, pass.hidden.back(), batch, pooling));
    }
    edges = probabilities_of(edges / halves_.size());
    names = probabilities_of(names / halves_.size());
    for (Index row = 0; row < names.rows(); ++row)
      readings.push_back(
          reading_of(batch[row], edges.middleRows(4 * row, 4), names.row(row), grid()));
    job_.checkpoint();
  }
  return readings;
}

std::vector<Detection> Look::detect() const {
  const double kRepeat = K("NMS2", 0.5);
  Matrix outputs = Matrix::Zero(grid().area(), kCellOutputs);
  for (const Trunk::Pass& pass : passes_) outputs += pass.outputs.leftCols(kCellOutputs);
  const std::vector<CellBox> first = best_cell_boxes(
      outputs / passes_.size(), grid(), K("LEAST", 0.2F), std::max(24, grid().area() / 8));
  std::vector boxes(std::from_range, first | std::views::transform(&CellBox::box));
  if (K("REFINE", 1)) std::ranges::transform(read(boxes), boxes.begin(), &Reading::mended);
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
