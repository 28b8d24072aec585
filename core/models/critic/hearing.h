#pragma once

#include "core/learning/folded_network.h"
#include "core/models/critic/testimony.h"

namespace scene::critic {

// The classes of the network for boxes, and of that for suspects. Both start with the cases that
// the corpus has of itself, and the rest are planted.
constexpr int kGiven = 0;
enum BoxClass : uint8_t { kMisdrawn = 1, kMerged, kStray, kBoxClasses };
// A suspect that stands for a box which was taken away may fit that box, or not.
enum SuspectClass : uint8_t { kFound = 1, kGrazed, kSuspectClasses };

// One picture's cases, as the critic's networks read them. The given ones come first.
struct Hearing {
  struct OfBox {
    // Among the drawn objects.
    Index object = 0;
    // If it is one object's, and if it holds two.
    std::array<Box, 2> better;
  };

  FoldedExamples boxes;
  std::vector<OfBox> given_boxes;
  FoldedExamples suspects;
  std::vector<Sighting> given_suspects;
};

// Only in training are faults planted.
struct Planting {
  // For each drawn object, on average.
  float faults = 0;
  uint64_t seed = 0;
};

Hearing hear(const locator::Look& look, const Drawn& drawn, const Testimony& testimony, int fold,
             Planting planting = {});

}  // namespace scene::critic
