#pragma once

#include <array>

#include "core/corpus/scene.h"

// How one set of an image's labels differs from another.
namespace scene {

struct Difference {
  enum Change : uint8_t { kSame, kAdded, kRemoved, kMoved, kRelabelled };
  static constexpr std::array kChangeNames{"same", "added", "removed", "moved", "relabelled"};

  // A box, a tag, or nothing if the label is empty.
  struct Side {
    std::string label = {};
    const Region* region = nullptr;
    std::optional<double> score = {};
  };

  Change change;
  Side own;
  Side other;
  std::optional<double> iou = {};
};

struct Comparison {
  // Of a detection that counts.
  double min_score = 0.5;
  // Boxes that overlap this much are the same. So are those that differ by rounding.
  double min_iou = 1;
};

// What is in `own` alone was added. The differences point into the scenes.
std::vector<Difference> compare(const Scene& own, const Scene& other, const Comparison& comparison,
                                Job& job);

}  // namespace scene
