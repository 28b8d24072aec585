#include "core/features/classic/word_map.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

#include "core/features/classic/textons.h"
#include "core/kernels/dense_sift.h"
#include "core/kernels/elementwise.h"

namespace scene {
namespace {

std::vector<int> nearest_cells(const Grid& grid, int pixels, int cell_count, int stride) {
  std::vector<int> offsets(pixels);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const int cell = (pixel - grid.origin + grid.step / 2) / grid.step;
    offsets[pixel] = std::clamp(cell, 0, cell_count - 1) * stride;
  }
  return offsets;
}

}  // namespace

cv::Mat brightness_of(const cv::Mat& rgb) {
  cv::Mat grey;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  grey.convertTo(grey, CV_32F, 1.0 / 255);
  return grey;
}

void quantise_sift(std::span<const float> descriptors, std::span<uint8_t> points) {
  kernels::quantise(descriptors, 320, 0, points);
}

DescriptorGrid texton_grid(const cv::Mat& grey) {
  const cv::Size size((grey.cols + kTextonStep - 1) / kTextonStep,
                      (grey.rows + kTextonStep - 1) / kTextonStep);
  return {{.size = size, .step = kTextonStep, .column_major = true}, texton_responses(grey)};
}

DescriptorGrid sift_grid(const cv::Mat& grey) {
  constexpr int kCell = 4;
  // Below this the gradients are compression noise, which normalising would blow up.
  constexpr float kMinContrast = 0.05F;
  const kernels::DenseSift sift({grey.ptr<float>(), grey.total()}, grey.cols, grey.rows, kCell);
  const cv::Size size(static_cast<int>(sift.columns()), static_cast<int>(sift.rows()));
  ByteMatrix descriptors(size.area(), kernels::kSiftLength);
  std::vector<float> values(sift.columns() * kernels::kSiftLength);
  for (Index row = 0; row < size.height; ++row) {
    sift.describe_row(row, kMinContrast, values);
    auto bytes = descriptors.middleRows(row * size.width, size.width);
    quantise_sift(values, cells(bytes));
  }
  return {{.size = size, .origin = 3 * kCell / 2, .step = kCell}, std::move(descriptors)};
}

WordMap::WordMap(const DescriptorGrid& descriptors, const PointSet& codebook, cv::Size picture)
    : vocabulary_(codebook.points.rows()),
      words_(codebook.index.nearest(cells(descriptors.descriptors))) {
  if (words_.empty()) return;
  const Grid& grid = descriptors.grid;
  offset_x_ =
      nearest_cells(grid, picture.width, grid.size.width, grid.column_major ? grid.size.height : 1);
  offset_y_ = nearest_cells(grid, picture.height, grid.size.height,
                            grid.column_major ? 1 : grid.size.width);
}

Row WordMap::histogram(const Area& area) const {
  if (words_.empty()) return Row::Zero(vocabulary_);
  Eigen::RowVectorXi counts = Eigen::RowVectorXi::Zero(vocabulary_);
  for_each_sample(area, [&](int x, int y) { ++counts(words_[offset_x_[x] + offset_y_[y]]); });
  return (counts.cast<float>() / counts.sum()).cwiseSqrt();
}

}  // namespace scene
