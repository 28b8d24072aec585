#pragma once

#include <algorithm>
#include <cmath>

namespace scene {

struct Box {
  double x = 0;
  double y = 0;
  double w = 0;
  double h = 0;

  double right() const { return x + w; }
  double bottom() const { return y + h; }
  double centre_x() const { return x + w / 2; }
  double centre_y() const { return y + h / 2; }
  double area() const { return w * h; }
  Box scaled(double by_x, double by_y) const { return {x * by_x, y * by_y, w * by_x, h * by_y}; }
  Box grown(double by_x, double by_y) const {
    return {x - by_x, y - by_y, w + 2 * by_x, h + 2 * by_y};
  }

  static void fields(auto& self, auto&& field) {
    field("x", self.x);
    field("y", self.y);
    field("w", self.w);
    field("h", self.h);
  }
};

inline Box box_between(double x0, double y0, double x1, double y1) {
  const auto [left, right] = std::minmax(x0, x1);
  const auto [top, bottom] = std::minmax(y0, y1);
  return {left, top, right - left, bottom - top};
}

inline Box box_around(const Box& a, const Box& b) {
  return box_between(std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.right(), b.right()),
                     std::max(a.bottom(), b.bottom()));
}

// How far apart two boxes are at the edge where they differ most.
inline double edge_distance(const Box& a, const Box& b) {
  return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.right() - b.right()),
                   std::abs(a.bottom() - b.bottom())});
}

// A format that has only whole pixels moves an edge this far.
constexpr double kSameEdge = 0.501;

inline double overlap(const Box& a, const Box& b) {
  return std::max(0.0, std::min(a.right(), b.right()) - std::max(a.x, b.x)) *
         std::max(0.0, std::min(a.bottom(), b.bottom()) - std::max(a.y, b.y));
}

// The part of the first box's area that lies in the second.
inline double share_inside(const Box& a, const Box& b) {
  const double shared = overlap(a, b);
  return shared > 0 ? shared / a.area() : 0;
}

inline double intersection_over_union(const Box& a, const Box& b) {
  const double shared = overlap(a, b);
  return shared > 0 ? std::min(1.0, shared / (a.area() + b.area() - shared)) : 0;
}

}  // namespace scene
