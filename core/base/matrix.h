#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace scene {

using Index = Eigen::Index;
template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = MatrixOf<float>;
using ByteMatrix = MatrixOf<uint8_t>;
using Row = Eigen::Matrix<float, 1, Eigen::Dynamic>;

template <class Dense>
auto cells(Dense& matrix) {
  return std::span(matrix.data(), static_cast<size_t>(matrix.size()));
}

template <class Dense>
auto row_cells(Dense& matrix, Index row) {
  return std::span(matrix.data() + row * matrix.cols(), static_cast<size_t>(matrix.cols()));
}

// The positions of the `count` largest values, largest first, ties in order. Zero means all.
inline std::vector<Index> largest_first(std::span<const float> values, size_t count) {
  std::vector<Index> order(values.size());
  std::ranges::iota(order, 0);
  const auto end =
      count == 0 || count > order.size() ? order.end() : order.begin() + static_cast<Index>(count);
  std::ranges::partial_sort(order, end, {}, [&](Index i) { return std::pair(-values[i], i); });
  order.erase(end, order.end());
  return order;
}

// The parts' rows, one part below the other. A part without rows may be narrower.
template <class Dense>
Dense stacked(const std::vector<Dense>& parts) {
  Index rows = 0;
  Index columns = 0;
  for (const Dense& part : parts) {
    rows += part.rows();
    columns = std::max(columns, part.cols());
  }
  Dense all(rows, columns);
  Index next = 0;
  for (const Dense& part : parts) {
    if (part.rows() > 0) all.middleRows(next, part.rows()) = part;
    next += part.rows();
  }
  return all;
}

// At most `width` columns: those past it are added to the first ones again.
inline Matrix wrapped(const Matrix& wide, Index width) {
  Matrix narrow = wide.leftCols(std::min(width, wide.cols()));
  for (Index first = width; first < wide.cols(); first += width) {
    const Index count = std::min(width, wide.cols() - first);
    narrow.leftCols(count) += wide.middleCols(first, count);
  }
  return narrow;
}

// The parts' columns, one part to the right of the other.
inline Matrix side_by_side(const std::vector<const Matrix*>& parts) {
  Index columns = 0;
  for (const Matrix* part : parts) columns += part->cols();
  Matrix all(parts.front()->rows(), columns);
  Index next = 0;
  for (const Matrix* part : parts) {
    all.middleCols(next, part->cols()) = *part;
    next += part->cols();
  }
  return all;
}

}  // namespace scene
