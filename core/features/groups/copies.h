#pragma once

#include "core/features/groups/groups.h"

namespace scene::groups {

// How likely it is that a link's two pictures are one, and that no part of them differs.
struct Copy {
  Link link;
  double score = 0;

  bool is_sure() const { return score >= 0.5; }
};

// For each picture that may repeat an earlier one, the likeliest. It looks again at the pictures
// themselves, which `load` gives for the scenes.
std::vector<Copy> find_copies(const Summaries& pictures, const Groups& groups,
                              std::span<const Scene> scenes, const ContentLoader& load,
                              Caches& caches, Job& job);

// Such as "a turned copy of".
std::string describe(const Warp& warp);

}  // namespace scene::groups
