#include "core/imaging/segments.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace scene {
namespace {

struct Edge {
  float weight;
  int from;
  int to;
};

std::vector<Edge> sorted_edges(const cv::Mat_<cv::Vec3b>& picture) {
  std::vector<Edge> edges;
  const auto link = [&](int from, int to) {
    const cv::Vec3f step = cv::Vec3f(picture(from)) - cv::Vec3f(picture(to));
    edges.push_back({std::sqrt(step.dot(step)), from, to});
  };
  const auto pixels = static_cast<int>(picture.total());
  for (int pixel = 0; pixel < pixels; ++pixel) {
    if ((pixel + 1) % picture.cols != 0) link(pixel, pixel + 1);
    if (pixel + picture.cols < pixels) link(pixel, pixel + picture.cols);
  }
  std::ranges::stable_sort(edges, {}, &Edge::weight);
  return edges;
}

}  // namespace

cv::Mat_<int> segment(const cv::Mat_<cv::Vec3b>& picture, float scale, int least_pixels) {
  const std::vector<Edge> edges = sorted_edges(picture);
  std::vector<int> parent(picture.total());
  std::iota(parent.begin(), parent.end(), 0);
  std::vector<int> sizes(parent.size(), 1);
  // The heaviest edge that each segment would still be joined across.
  std::vector<float> tolerance(parent.size(), scale);
  const auto root = [&](int pixel) {
    while (parent[pixel] != pixel) pixel = parent[pixel] = parent[parent[pixel]];
    return pixel;
  };
  for (const bool joining_specks : {false, true}) {
    for (const auto& [weight, from, to] : edges) {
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
