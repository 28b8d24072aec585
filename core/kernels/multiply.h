#pragma once

#include <cstddef>

namespace scene::kernels {

struct Product {
  // a is rows x depth with any strides, so a transpose costs nothing.
  const float* a;
  size_t a_row_stride;
  size_t a_depth_stride;
  // b is depth x columns, and c is rows x columns; the cells of their rows are adjacent.
  const float* b;
  size_t b_stride;
  float* c;
  size_t c_stride;
  size_t rows;
  size_t depth;
  size_t columns;
};

// c = a * b. Each cell sums in order of depth, so a row's result is the same whichever rows are
// multiplied with it.
void multiply(const Product& product);

}  // namespace scene::kernels
