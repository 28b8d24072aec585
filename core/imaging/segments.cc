#include "core/imaging/segments.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace scene {
namespace {

struct Edge {
  int squared_step;
  int from;
  int to;
};

// A radix sort. Two digits hold the largest step, which is 3 x 255 x 255.
void sort_stably(std::vector<Edge>& edges) {
  constexpr int kDigitBits = 9;
  constexpr int kDigits = 1 << kDigitBits;
  std::vector<Edge> sorted(edges.size());
  for (const int shift : {0, kDigitBits}) {
    const auto digit = [shift](const Edge& edge) { return (edge.squared_step >> shift) % kDigits; };
    std::array<int, kDigits> places{};
    for (const Edge& edge : edges) ++places[digit(edge)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
    for (const Edge& edge : edges) sorted[places[digit(edge)]++] = edge;
    edges.swap(sorted);
  }
}

std::vector<Edge> sorted_edges(const cv::Mat_<cv::Vec3b>& picture) {
  std::vector<Edge> edges;
  edges.reserve(2 * picture.total());
  const auto link = [&](int from, int to) {
    const cv::Vec3i step = cv::Vec3i(picture(from)) - cv::Vec3i(picture(to));
    edges.push_back({step.dot(step), from, to});
  };
  const auto pixels = static_cast<int>(picture.total());
  for (int pixel = 0; pixel < pixels; ++pixel) {
    if ((pixel + 1) % picture.cols != 0) link(pixel, pixel + 1);
    if (pixel + picture.cols < pixels) link(pixel, pixel + picture.cols);
  }
  sort_stably(edges);
  return edges;
}

}  // namespace

cv::Mat_<int> segment(const cv::Mat_<cv::Vec3b>& picture, float scale, int least_pixels) {
  const std::vector<Edge> edges = sorted_edges(picture);
  std::vector<int> parent(picture.total());
  std::ranges::iota(parent, 0);
  std::vector<int> sizes(parent.size(), 1);
  // The heaviest edge that each segment would still be joined across.
  std::vector<float> tolerance(parent.size(), scale);
  const auto root = [&](int pixel) {
    while (parent[pixel] != pixel) pixel = parent[pixel] = parent[parent[pixel]];
    return pixel;
  };
  for (const bool joining_specks : {false, true}) {
    for (const auto& [squared_step, from, to] : edges) {
      const float weight = std::sqrt(static_cast<float>(squared_step));
      const auto [first, second] = std::minmax({root(from), root(to)});
      if (first == second ||
          (joining_specks ? std::min(sizes[first], sizes[second]) >= least_pixels
                          : weight > std::min(tolerance[first], tolerance[second]))) {
        continue;
      }
      parent[second] = first;
      sizes[first] += sizes[second];
      tolerance[first] = weight + scale / static_cast<float>(sizes[first]);
    }
  }
  cv::Mat_<int> numbers(picture.size());
  int count = 0;
  for (int pixel = 0; pixel < std::ssize(parent); ++pixel) {
    numbers(pixel) = root(pixel) == pixel ? count++ : numbers(root(pixel));
  }
  return numbers;
}

}  // namespace scene
