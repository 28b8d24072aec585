#pragma once

#include "core/features/words/codebook.h"
#include "core/topics/topic_model.h"

// The relational dictionary: counts of pairs of neighbouring words.
namespace scene::words {

enum Graph : uint8_t { kNone, kKnn, kRadius, kDelaunay, kGrid };
constexpr std::array<const char*, 5> kGraphNames{"none", "knn", "radius", "delaunay", "grid"};

struct GraphSettings {
  Graph graph = kNone;
  int32_t neighbors = 5;
  // In pixels. Zero stands for ten in a picture of 256 x 256, and more in a larger one.
  double radius = 0;

  // Fails on a graph that these keypoints cannot have.
  static GraphSettings from(Options& options, GraphSettings defaults, Detector detector);
  Json to_json() const;

  static void fields(auto& self, auto&& field) {
    field("graph", self.graph);
    field("neighbors", self.neighbors);
    field("radius", self.radius);
  }
  void restore() const;
};

// A pair has no order.
constexpr int32_t pair_term(int32_t a, int32_t b) {
  return std::min(a, b) * kMostWords + std::max(a, b);
}
constexpr std::array<int32_t, 2> words_of_pair(int32_t term) {
  return {term / kMostWords, term % kMostWords};
}

// Of the words themselves without a graph, and otherwise of the pairs at its edges.
Document histogram(const Words& words, const GraphSettings& settings);

}  // namespace scene::words
