#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace scene::words {

// Whole numbers, so that every test of the geometry is exact.
struct Point {
  static constexpr int32_t kLargest = 1 << 29;

  // From zero to kLargest.
  int32_t x = 0;
  int32_t y = 0;

  auto operator<=>(const Point&) const = default;
};

// Between two points, by their numbers.
struct Edge {
  int32_t from = 0;
  int32_t to = 0;

  auto operator<=>(const Edge&) const = default;
};

// The points are distinct and ascending. Points on one line give a path. Where four lie on an empty
// circle, either diagonal may be chosen.
std::vector<Edge> delaunay_edges(std::span<const Point> points);

}  // namespace scene::words
