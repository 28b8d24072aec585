#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace scene::kernels {

// 4 x 4 cells, row by row, of 8 orientations.
constexpr size_t kSiftLength = 128;

// SIFT descriptors on a grid whose step is the cell size, with the flat-window approximation to the
// Gaussian that VLFeat's dense SIFT also offers. Descriptor (row, column) is centred on the pixel
// ((column + 1.5) * cell, (row + 1.5) * cell).
class DenseSift {
 public:
  // `grey` is height rows of width values.
  DenseSift(std::span<const float> grey, size_t width, size_t height, size_t cell);

  // Both are zero for a picture too small for one descriptor.
  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }

  // Writes one row of the grid: columns() descriptors of unit length, or of zeros where the length
  // before normalising is under `min_contrast`.
  void describe_row(size_t row, float min_contrast, std::span<float> descriptors) const;

 private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  std::vector<float> cells_;
  std::vector<float> window_;
};

}  // namespace scene::kernels
