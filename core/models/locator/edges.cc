#include "core/models/locator/edges.h"

#include "core/kernels/products.h"
#include "core/models/locator/profiles.h"

namespace scene::locator {
namespace {

// The bounds of the places across a box, in its sides. They are closest at its edges.
constexpr std::array kPlaceBounds{-1.0, -0.55, -0.3, -0.13, 0.0, 0.13, 0.3, 0.5,
                                  0.7,  0.87,  1.0,  1.13,  1.3, 1.55, 2.0};
constexpr std::array kBandBounds{0.0, 0.3, 0.7, 1.0};
constexpr Index kPlaces = kPlaceBounds.size() - 1;
constexpr Index kBands = kBandBounds.size() - 1;
// An edge reads those outside it, and on to past the middle.
constexpr Index kEdgePlaces = 9;
constexpr Index kAxisChannels = 2 * kEdgeChannels;

// Where each part of an edge's inputs starts.
constexpr Index kLikenessColumn = kBands * kEdgePlaces * kEdgeChannels;
constexpr Index kProfileColumn = kLikenessColumn + kBands * kEdgePlaces;
constexpr Index kShapeColumn = kProfileColumn + kProfileLength;
constexpr Index kEdgeShapeLength = 8;

// Rows of weights that average a line of patches between bounds, as if it were interpolated.
void set_weights(double start, double side, std::span<const double> bounds,
                 Eigen::Ref<Matrix> weights) {
  const auto tent_up_to = [](double at) {
    const double inside = std::clamp(at, -1.0, 1.0);
    return inside - inside * std::abs(inside) / 2;
  };
  for (Index row = 0; row < weights.rows(); ++row) {
    const double from = start + side * bounds[row] - 0.5;
    const double to = start + side * bounds[row + 1] - 0.5;
    const Index end = std::min(weights.cols(), static_cast<Index>(to + 2));
    for (auto patch = static_cast<Index>(std::max(0.0, from)); patch < end; ++patch) {
      const auto at = static_cast<double>(patch);
      weights(row, patch) =
          static_cast<float>((tent_up_to(to - at) - tent_up_to(from - at)) / (to - from));
    }
  }
}

Index place_of(Index end, Index nth) { return end == 0 ? nth : kPlaces - 1 - nth; }

// Calls visit(inputs, samples) with each run of channels that the two edges of an axis take from
// the samples of one band.
void for_each_run(auto& inputs, Index first_row, Index band, auto& samples, const auto& visit) {
  for (Index end = 0; end < 2; ++end) {
    for (Index nth = 0; nth < kEdgePlaces; ++nth) {
      visit(&inputs(first_row + 2 * end, (band * kEdgePlaces + nth) * kEdgeChannels),
            &samples(place_of(end, nth), end * kEdgeChannels));
    }
  }
}

Row shape_of(const Box& box, cv::Size grid, int edge) {
  const bool is_across = edge % 2 == 0;
  const double side = is_across ? box.w : box.h;
  const std::array room{box.x, box.y, grid.width - box.right(), grid.height - box.bottom()};
  const double outside = std::max(0.0, room[edge]) / side;
  const Eigen::RowVector<double, kEdgeShapeLength> shape{
      std::log(side),
      std::log(is_across ? box.h : box.w),
      2 * std::log(is_across ? box.w / box.h : box.h / box.w),
      3 * std::exp(-outside / 0.03),
      3 * std::exp(-outside / 0.3),
      3 * std::exp(-std::max(0.0, room[(edge + 2) % 4]) / side / 0.03),
      is_across ? 2.0 : 0.0,
      edge == 3 ? 2.0 : 0.0};
  return shape.cast<float>();
}

}  // namespace

Index EdgeStrips::width() { return kShapeColumn + kEdgeShapeLength; }

EdgeStrips::EdgeStrips(const View& view, std::span<const Box> boxes) : view_(view), boxes_(boxes) {
  for (size_t number = 0; number < axes_.size(); ++number) {
    Axis& axis = axes_[number];
    axis.steps = number == 0 ? view.grid.width : view.grid.height;
    axis.lines = view.grid.area() / axis.steps;
    axis.places.setZero(kPlaces * std::ssize(boxes), axis.steps);
    axis.bands.setZero(kBands * std::ssize(boxes), axis.lines);
    for (Index index = 0; index < std::ssize(boxes); ++index) {
      const Box& given = boxes[index];
      const Box box = number == 0 ? given : Box{given.y, given.x, given.h, given.w};
      set_weights(box.x, box.w, kPlaceBounds, axis.places.middleRows(kPlaces * index, kPlaces));
      set_weights(box.y, box.h, kBandBounds, axis.bands.middleRows(kBands * index, kBands));
    }
  }
}

Index EdgeStrips::patch_at(size_t axis, Index line, Index step) const {
  return axis == 0 ? line * view_.grid.width + step : step * view_.grid.width + line;
}

// How like the box's middle each place is, which outlines an object of any kind.
void EdgeStrips::add_likeness(Matrix& inputs) const {
  const auto leading = view_.tokens.leftCols(std::min<Index>(64, view_.tokens.cols()));
  const Row lengths = leading.rowwise().norm().cwiseMax(1e-6F).transpose();
  const Matrix directions = leading.transpose() * lengths.cwiseInverse().asDiagonal();
  Matrix middles = product(view_.pooling_of(boxes_), leading);
  for (auto middle : middles.rowwise()) middle = 4 * middle.normalized();
  const Matrix likeness = product(middles, directions);
  for (Index index = 0; index < likeness.rows(); ++index) {
    Matrix map =
        Eigen::Map<const Matrix>(likeness.row(index).data(), view_.grid.height, view_.grid.width);
    for (Index number = 0; number < 2; ++number, map.transposeInPlace()) {
      const Axis& axis = axes_[number];
      const Matrix lines = product(axis.bands.middleRows(kBands * index, kBands), map);
      const Matrix samples =
          axis.places.middleRows(kPlaces * index, kPlaces).lazyProduct(lines.transpose());
      const auto into = [&](Index edge) {
        return inputs.row(4 * index + edge).segment<kBands * kEdgePlaces>(kLikenessColumn);
      };
      into(number) = samples.topRows(kEdgePlaces).reshaped().transpose();
      into(number + 2) = samples.bottomRows(kEdgePlaces).colwise().reverse().reshaped().transpose();
    }
  }
}

Matrix EdgeStrips::inputs(const Matrix& outputs) const {
  Matrix inputs(4 * std::ssize(boxes_), width());
  Matrix samples;
  for (Index number = 0; number < 2; ++number) {
    const Axis& axis = axes_[number];
    Matrix map(axis.lines, axis.steps * kAxisChannels);
    for (Index line = 0; line < axis.lines; ++line) {
      for (Index step = 0; step < axis.steps; ++step) {
        std::copy_n(&outputs(patch_at(number, line, step), kCellOutputs + number * kAxisChannels),
                    kAxisChannels, &map(line, step * kAxisChannels));
      }
    }
    const Matrix lines = product(axis.bands, map);
    for (Index row = 0; row < lines.rows(); ++row) {
      multiply(axis.places.middleRows(row / kBands * kPlaces, kPlaces),
               Eigen::Map<const Matrix>(lines.row(row).data(), axis.steps, kAxisChannels), samples);
      for_each_run(
          inputs, row / kBands * 4 + number, row % kBands, samples,
          [](float* input, const float* sample) { std::copy_n(sample, kEdgeChannels, input); });
    }
  }
  add_likeness(inputs);
  for (Index index = 0; index < std::ssize(boxes_); ++index) {
    inputs.block(4 * index, kProfileColumn, 4, kProfileLength) =
        edge_profiles(view_, boxes_[index]);
    for (int edge = 0; edge < 4; ++edge)
      inputs.row(4 * index + edge).tail(kEdgeShapeLength) =
          shape_of(boxes_[index], view_.grid, edge);
  }
  return inputs;
}

void EdgeStrips::pass_back(const Matrix& input_errors, Matrix& output_errors) const {
  Matrix samples = Matrix::Zero(kPlaces, kAxisChannels);
  Matrix line_errors;
  for (Index number = 0; number < 2; ++number) {
    const Axis& axis = axes_[number];
    Matrix lines(axis.bands.rows(), axis.steps * kAxisChannels);
    for (Index row = 0; row < lines.rows(); ++row) {
      for_each_run(
          input_errors, row / kBands * 4 + number, row % kBands, samples,
          [](const float* input, float* sample) { std::copy_n(input, kEdgeChannels, sample); });
      multiply_transposed(axis.places.middleRows(row / kBands * kPlaces, kPlaces), samples,
                          line_errors);
      std::ranges::copy(cells(line_errors), lines.row(row).data());
    }
    const Matrix map = transposed_product(axis.bands, lines);
    for (Index line = 0; line < axis.lines; ++line) {
      for (Index step = 0; step < axis.steps; ++step) {
        std::copy_n(
            &map(line, step * kAxisChannels), kAxisChannels,
            &output_errors(patch_at(number, line, step), kCellOutputs + number * kAxisChannels));
      }
    }
  }
}

void subtract_offsets(const Box& drawn, const Box& truth, Eigen::Ref<Matrix> probabilities) {
  const std::array offsets{(drawn.x - truth.x) / drawn.w, (drawn.y - truth.y) / drawn.h,
                           (truth.right() - drawn.right()) / drawn.w,
                           (truth.bottom() - drawn.bottom()) / drawn.h};
  for (Index edge = 0; edge < 4; ++edge) {
    // It is shared between the two classes that it lies between.
    const float offset =
        std::clamp(static_cast<float>(offsets[edge]), kOffsets.front(), kOffsets.back());
    const Index upper =
        std::max<Index>(1, std::ranges::lower_bound(kOffsets, offset) - kOffsets.begin());
    const float share = (offset - kOffsets[upper - 1]) / (kOffsets[upper] - kOffsets[upper - 1]);
    probabilities(edge, upper) -= share;
    probabilities(edge, upper - 1) -= 1 - share;
  }
}

Box moved(const Box& box, const Eigen::Ref<const Matrix>& probabilities) {
  const Eigen::Vector4f offsets = probabilities.lazyProduct(
      Eigen::Map<const Row>(kOffsets.data(), kOffsets.size()).transpose());
  return box_between(box.x - offsets(0) * box.w, box.y - offsets(1) * box.h,
                     box.right() + offsets(2) * box.w, box.bottom() + offsets(3) * box.h);
}

}  // namespace scene::locator
