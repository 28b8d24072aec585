#pragma once

#include "core/base/matrix.h"
#include "core/kernels/multiply.h"

// Matrix products on the run-time-dispatched kernel. Eigen's own would run on SSE2.
namespace scene {

using MatrixView = Eigen::Ref<const Matrix>;

namespace detail {

inline void multiply_into(const MatrixView& a, bool transposed, const MatrixView& b, Matrix& c) {
  const auto size = [](Index value) { return static_cast<size_t>(value); };
  c.resize(transposed ? a.cols() : a.rows(), b.cols());
  kernels::multiply({.a = a.data(),
                     .a_row_stride = transposed ? 1 : size(a.outerStride()),
                     .a_depth_stride = transposed ? size(a.outerStride()) : 1,
                     .b = b.data(),
                     .b_stride = size(b.outerStride()),
                     .c = c.data(),
                     .c_stride = size(c.cols()),
                     .rows = size(c.rows()),
                     .depth = size(b.rows()),
                     .columns = size(c.cols())});
}

}  // namespace detail

// c = a * b, reusing c's memory.
inline void multiply(const MatrixView& a, const MatrixView& b, Matrix& c) {
  detail::multiply_into(a, false, b, c);
}

// c = transpose(a) * b, reusing c's memory.
inline void multiply_transposed(const MatrixView& a, const MatrixView& b, Matrix& c) {
  detail::multiply_into(a, true, b, c);
}

inline Matrix product(const MatrixView& a, const MatrixView& b) {
  Matrix c;
  multiply(a, b, c);
  return c;
}

inline Matrix transposed_product(const MatrixView& a, const MatrixView& b) {
  Matrix c;
  multiply_transposed(a, b, c);
  return c;
}

}  // namespace scene
