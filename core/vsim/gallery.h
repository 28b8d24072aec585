#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "core/learning/codebook.h"

namespace scene::vsim {

// The training images, searchable by their mixtures of topics.
struct Gallery {
  struct Found {
    const std::string* image;
    // The Bhattacharyya coefficient of the two mixtures, from 0 to 1.
    double similarity;
  };

  std::vector<std::string> images;
  // The square roots of their mixtures.
  PointSet points;

  // `mixtures` is images x topics.
  static Gallery of(std::vector<std::string> images, const Matrix& mixtures);
  // Most similar first.
  std::vector<Found> nearest(const Row& mixture, size_t count) const;

  static auto fields(auto& self) { return std::tie(self.images, self.points); }
  void restore() const;
};

}  // namespace scene::vsim
