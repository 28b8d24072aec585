#pragma once

#include "core/learning/codebook.h"

namespace scene {

// Mixtures of topics, searchable by likeness.
struct MixtureIndex {
  struct Found {
    size_t index;
    // The Bhattacharyya coefficient of the two mixtures, from 0 to 1, to about a hundredth.
    double similarity;
  };

  PointSet points;

  // A mixture takes a byte a topic.
  static ByteMatrix points_of(const Matrix& mixtures);
  // For each of the queries' points, the most similar first.
  std::vector<std::vector<Found>> nearest(std::span<const uint8_t> queries, size_t count) const;

  static void fields(auto& self, auto&& field) { field("points", self.points); }
};

}  // namespace scene
