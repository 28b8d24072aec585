#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace scene::kernels {

// Coordinates are whole numbers from 0 to this. With seven bits, the byte products of every
// instruction set are exact, so all machines find the same neighbours.
constexpr int kMaxCoordinate = 127;

struct Neighbor {
  int32_t squared_distance;
  int32_t index;

  auto operator<=>(const Neighbor&) const = default;
};

// Points [begin, end).
struct PointRange {
  size_t begin = 0;
  size_t end = 0;
};

// Exact Euclidean search. Ties go to the lower index. Points and queries are rows of `dimension`
// bytes, and the dimension is a multiple of four.
class PointIndex {
 public:
  PointIndex() = default;
  PointIndex(std::span<const uint8_t> points, size_t dimension);

  size_t size() const { return size_; }
  size_t dimension() const { return dimension_; }

  // The index of each query's nearest point. There must be a point.
  std::vector<int32_t> nearest(std::span<const uint8_t> queries) const;
  // Each query's `count` nearest points outside `skipped`, nearest first.
  std::vector<std::vector<Neighbor>> neighbors(std::span<const uint8_t> queries, size_t count,
                                               PointRange skipped = {}) const;

  // Points are stored in panels of this many: for each four coordinates, one word a point.
  static constexpr size_t kPanel = 32;
  struct alignas(64) PanelRow {
    int32_t words[kPanel];
  };
  // A panel is a row of squared norms, then dimension / 4 rows of coordinates.
  const PanelRow* panel(size_t point) const {
    return &rows_[point / kPanel * (1 + dimension_ / 4)];
  }

 private:
  size_t size_ = 0;
  size_t dimension_ = 0;
  std::vector<PanelRow> rows_;
};

}  // namespace scene::kernels
