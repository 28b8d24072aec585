#include "core/features/words/delaunay.h"

#include <utility>

namespace scene::words {
namespace {

// Guibas and Stolfi's divide and conquer. An edge is two arrows, 2k and 2k + 1, and the arrows that
// leave a point are linked in a ring, counterclockwise.
class Triangulation {
 public:
  explicit Triangulation(std::span<const Point> points) : points_(points) {
    if (points.size() > 1) build(0, static_cast<int>(points.size()));
  }

  std::vector<Edge> edges() const {
    std::vector<Edge> kept;
    for (size_t arrow = 0; arrow < arrows_.size(); arrow += 2) {
      if (!arrows_[arrow].removed)
        kept.push_back({arrows_[arrow].origin, arrows_[arrow + 1].origin});
    }
    return kept;
  }

 private:
  struct Arrow {
    int origin;
    int next;
    int previous;
    bool removed = false;
  };

  static int reverse(int arrow) { return arrow ^ 1; }
  int origin(int arrow) const { return arrows_[arrow].origin; }
  int target(int arrow) const { return origin(reverse(arrow)); }
  // The arrow that follows it around the face on its left.
  int along_left(int arrow) const { return arrows_[reverse(arrow)].previous; }

  // Positive where c is left of the line from a to b.
  int64_t turn(int a, int b, int c) const {
    const auto [ax, ay] = points_[a];
    return int64_t{points_[b].x - ax} * (points_[c].y - ay) -
           int64_t{points_[b].y - ay} * (points_[c].x - ax);
  }

  // Whether d is inside the circle through a, b and c, which run counterclockwise.
  bool in_circle(int a, int b, int c, int d) const {
    const auto height = [&](int point) -> __int128 {
      const int64_t x = points_[point].x - points_[d].x;
      const int64_t y = points_[point].y - points_[d].y;
      return x * x + y * y;
    };
    return height(a) * turn(d, b, c) + height(b) * turn(d, c, a) + height(c) * turn(d, a, b) > 0;
  }

  int add(int from, int to) {
    const auto arrow = static_cast<int>(arrows_.size());
    arrows_.push_back({from, arrow, arrow});
    arrows_.push_back({to, arrow + 1, arrow + 1});
    return arrow;
  }

  // Joins two rings, or parts one.
  void splice(int a, int b) {
    std::swap(arrows_[a].next, arrows_[b].next);
    arrows_[arrows_[a].next].previous = a;
    arrows_[arrows_[b].next].previous = b;
  }

  // From the target of a to the origin of b.
  int connect(int a, int b) {
    const int arrow = add(target(a), origin(b));
    splice(arrow, along_left(a));
    splice(reverse(arrow), b);
    return arrow;
  }

  void remove(int arrow) {
    for (const int half : {arrow, reverse(arrow)}) {
      splice(half, arrows_[half].previous);
      arrows_[half].removed = true;
    }
  }

  // Returns the arrows of the hull that leave the first point counterclockwise, and the last one
  // clockwise.
  std::pair<int, int> build(int first, int end) {
    if (end - first <= 3) return build_small(first, end);
    const int middle = first + (end - first) / 2;
    auto [left_outer, left] = build(first, middle);
    auto [right, right_outer] = build(middle, end);
    // Down to the two hulls' lower tangent.
    while (true) {
      if (turn(origin(left), target(left), origin(right)) > 0) {
        left = along_left(left);
      } else if (turn(origin(right), target(right), origin(left)) < 0) {
        right = arrows_[reverse(right)].next;
      } else {
        break;
      }
    }
    const int base = connect(reverse(right), left);
    if (origin(left) == origin(left_outer)) left_outer = reverse(base);
    if (origin(right) == origin(right_outer)) right_outer = base;
    zip_up(base);
    return {left_outer, right_outer};
  }

  std::pair<int, int> build_small(int first, int end) {
    const int a = add(first, first + 1);
    if (end - first == 2) return {a, reverse(a)};
    const int b = add(first + 1, first + 2);
    splice(reverse(a), b);
    const int64_t side = turn(first, first + 1, first + 2);
    if (side == 0) return {a, reverse(b)};
    const int c = connect(b, a);
    return side > 0 ? std::pair(a, reverse(b)) : std::pair(reverse(c), c);
  }

  bool rises(int arrow, int base) const {
    return turn(origin(base), target(base), target(arrow)) < 0;
  }

  // Going round one end of the base, removes the edges that the next triangle would cross.
  int candidate(int arrow, int base, int Arrow::* onward) {
    while (rises(arrow, base) &&
           in_circle(target(base), origin(base), target(arrow), target(arrows_[arrow].*onward))) {
      remove(std::exchange(arrow, arrows_[arrow].*onward));
    }
    return arrow;
  }

  // The base runs from the right half to the left.
  void zip_up(int base) {
    while (true) {
      const int left = candidate(arrows_[reverse(base)].next, base, &Arrow::next);
      const int right = candidate(arrows_[base].previous, base, &Arrow::previous);
      if (!rises(left, base) && !rises(right, base)) return;
      const bool from_right = !rises(left, base) ||
                              (rises(right, base) &&
                               in_circle(target(left), origin(left), origin(right), target(right)));
      base = from_right ? connect(right, reverse(base)) : connect(reverse(base), reverse(left));
    }
  }

  std::span<const Point> points_;
  std::vector<Arrow> arrows_;
};

}  // namespace

std::vector<Edge> delaunay_edges(std::span<const Point> points) {
  return Triangulation(points).edges();
}

}  // namespace scene::words
