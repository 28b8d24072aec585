#include "core/features/words/graphs.h"

#include <algorithm>
#include <numeric>

namespace scene::words {
namespace {

// The distinct points from left to right, each with the first number that it had.
struct Sweep {
  explicit Sweep(std::span<const Point> all) : numbers(all.size()) {
    std::ranges::iota(numbers, 0);
    const auto point_of = [&](int32_t number) { return all[number]; };
    std::ranges::stable_sort(numbers, {}, point_of);
    numbers.erase(std::ranges::unique(numbers, {}, point_of).begin(), numbers.end());
    for (const int32_t number : numbers) points.push_back(all[number]);
  }

  int size() const { return static_cast<int>(points.size()); }
  int64_t squared_gap(int a, int b) const {
    const int64_t across = points[a].x - points[b].x;
    return across * across;
  }
  int64_t squared_distance(int a, int b) const {
    const int64_t down = points[a].y - points[b].y;
    return squared_gap(a, b) + down * down;
  }

  std::vector<int32_t> numbers;
  std::vector<Point> points;
};

Edge edge_between(int32_t a, int32_t b) { return {std::min(a, b), std::max(a, b)}; }

}  // namespace

std::vector<Edge> nearest_graph(std::span<const Point> points, int neighbors) {
  const Sweep sweep(points);
  std::vector<Edge> edges;
  // Squared distances and numbers, ascending.
  std::vector<std::pair<int64_t, int32_t>> nearest;
  for (int own = 0; own < sweep.size(); ++own) {
    nearest.clear();
    // False once no point further along can be near enough.
    const auto offer = [&](int other) {
      if (other < 0 || other >= sweep.size()) return false;
      const bool full = std::ssize(nearest) == neighbors;
      if (full && sweep.squared_gap(own, other) > nearest.back().first) return false;
      const std::pair found(sweep.squared_distance(own, other), sweep.numbers[other]);
      if (full && nearest.back() < found) return true;
      if (full) nearest.pop_back();
      nearest.insert(std::ranges::upper_bound(nearest, found), found);
      return true;
    };
    for (int away = 1;; ++away) {
      const bool more_left = offer(own - away);
      if (!offer(own + away) && !more_left) break;
    }
    for (const auto& found : nearest)
      edges.push_back(edge_between(sweep.numbers[own], found.second));
  }
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

std::vector<Edge> radius_graph(std::span<const Point> points, double radius) {
  const Sweep sweep(points);
  const auto within = [radius](int64_t squared) {
    return static_cast<double>(squared) < radius * radius;
  };
  std::vector<Edge> edges;
  for (int own = 0; own < sweep.size(); ++own) {
    for (int other = own + 1; other < sweep.size() && within(sweep.squared_gap(own, other));
         ++other) {
      if (within(sweep.squared_distance(own, other)))
        edges.push_back(edge_between(sweep.numbers[own], sweep.numbers[other]));
    }
  }
  return edges;
}

std::vector<Edge> delaunay_graph(std::span<const Point> points) {
  const Sweep sweep(points);
  std::vector<Edge> edges = delaunay_edges(sweep.points);
  for (Edge& edge : edges) edge = edge_between(sweep.numbers[edge.from], sweep.numbers[edge.to]);
  return edges;
}

std::vector<Edge> grid_graph(int32_t points, int32_t columns) {
  std::vector<Edge> edges;
  for (int32_t point = 0; point < points; ++point) {
    if ((point + 1) % columns != 0) edges.push_back({point, point + 1});
    if (point + columns < points) edges.push_back({point, point + columns});
  }
  return edges;
}

}  // namespace scene::words
