#include "core/features/words/graphs.h"

#include <set>

#include "tests/core/support.h"

namespace scene::words {
namespace {

using Points = std::vector<Point>;
using Edges = std::set<Edge>;

// Small lattices give repeats, lines and circles; some cases lie on one line or near the limit.
Points random_points(Random& random) {
  const int side = std::array{3, 6, 30, 1000}[random.below(4)];
  const int kind = random.below(6);
  const int zoom = random.below(4) == 0 ? Point::kLargest / (2 * side) : 1;
  Points points(random.below(28));
  for (auto& [x, y] : points) {
    x = kind == 0 ? 1 : random.below(side);
    y = kind == 1 ? 2 * x : random.below(side);
    x *= zoom;
    y *= zoom;
  }
  return points;
}

std::vector<int> first_of_each_place(const Points& points) {
  std::vector<int> firsts;
  for (auto point = points.begin(); point != points.end(); ++point) {
    if (std::ranges::find(points, *point) == point)
      firsts.push_back(static_cast<int>(point - points.begin()));
  }
  return firsts;
}

// (a - from) . (b - from), and their cross product.
__int128 dot(Point from, Point a, Point b) {
  return __int128{a.x - from.x} * (b.x - from.x) + __int128{a.y - from.y} * (b.y - from.y);
}
__int128 cross(Point from, Point a, Point b) {
  return __int128{a.x - from.x} * (b.y - from.y) - __int128{a.y - from.y} * (b.x - from.x);
}

Edges distinct(const std::vector<Edge>& edges) {
  Edges set(edges.begin(), edges.end());
  EXPECT_EQ(set.size(), edges.size());
  return set;
}

TEST(Graphs, NearestAndRadiusEqualBruteForce) {
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const Points points = random_points(random);
    const int count = 1 + random.below(7);
    const int64_t radius = std::array{1, 2, 5, 300, Point::kLargest / 8}[random.below(5)];
    Edges nearest;
    Edges within;
    for (const int a : first_of_each_place(points)) {
      std::vector<int> others = first_of_each_place(points);
      std::erase(others, a);
      const auto squared = [&](int b) { return dot(points[a], points[b], points[b]); };
      std::ranges::stable_sort(others, {}, squared);
      for (int rank = 0; const int b : others) {
        if (rank++ < count) nearest.insert({std::min(a, b), std::max(a, b)});
        if (a < b && squared(b) < radius * radius) within.insert({a, b});
      }
    }
    ASSERT_EQ(distinct(nearest_graph(points, count)), nearest) << trial;
    ASSERT_EQ(distinct(radius_graph(points, static_cast<double>(radius))), within) << trial;
  }
}

// 1 if some circle through a and b has all others outside, 0 if only with some on it, and else -1.
// That depends on whether the angles under which the two sides see the edge sum to half a turn.
int emptiness(Point a, Point b, const Points& points) {
  int least = 1;
  for (const Point left : points) {
    if (cross(left, a, b) == 0 && dot(left, a, b) < 0) return -1;
    for (const Point right : points) {
      if (cross(left, a, b) <= 0 || cross(right, a, b) >= 0) continue;
      const __int128 sine =
          cross(left, a, b) * dot(right, a, b) - dot(left, a, b) * cross(right, a, b);
      least = std::min(least, sine > 0 ? 1 : (sine < 0 ? -1 : 0));
    }
  }
  return least;
}

bool crosses(Point a, Point b, Point c, Point d) {
  return cross(a, b, c) * cross(a, b, d) < 0 && cross(c, d, a) * cross(c, d, b) < 0;
}

TEST(Graphs, DelaunayHasEveryEmptyEdgeThatCrossesNoOther) {
  Random random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    const Points points = random_points(random);
    const Edges found = distinct(delaunay_graph(points));
    Edges expected;
    for (const int a : first_of_each_place(points)) {
      for (const int b : first_of_each_place(points)) {
        if (a >= b) continue;
        const int empty = emptiness(points[a], points[b], points);
        const bool crossed = std::ranges::any_of(found, [&](Edge edge) {
          return crosses(points[a], points[b], points[edge.from], points[edge.to]);
        });
        if (empty > 0 || (empty == 0 && !crossed)) expected.insert({a, b});
      }
    }
    ASSERT_EQ(found, expected) << trial;
  }
}

TEST(Graphs, GridJoinsEachCellToItsFourNeighbours) {
  EXPECT_EQ(distinct(grid_graph(6, 3)),
            (Edges{{0, 1}, {1, 2}, {3, 4}, {4, 5}, {0, 3}, {1, 4}, {2, 5}}));
  EXPECT_EQ(distinct(grid_graph(2, 1)), (Edges{{0, 1}}));
  EXPECT_TRUE(grid_graph(0, 0).empty());
}

}  // namespace
}  // namespace scene::words
