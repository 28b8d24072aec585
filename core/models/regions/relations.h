#pragma once

#include <vector>

#include "core/features/spaces.h"

namespace scene::vsim {

// The ways in which another region of the scene can matter to a region, each a weight from 0 to 1.
enum Relation : uint8_t {
  kAny,
  kNear,
  // The share of the region that the other covers, and the reverse.
  kInside,
  kHolds,
  // The other is above, or below, and in line with it.
  kAbove,
  kBelow,
  // From the learnt chance that the two have one label.
  kAlike,
  kSimilarSize,
  kSimilarLook,
  kRelationCount,
};

// A region's nearest fellows in its scene. It is never among them.
struct Fellows {
  std::vector<Index> regions;
  // Relations x fellows. The row kAlike starts at zero.
  Matrix weights;
  // Fellows x pair features, from which kAlike is learnt.
  Matrix pairs;
};

Fellows fellows_of(const SceneFeatures& features, Index region);

}  // namespace scene::vsim
