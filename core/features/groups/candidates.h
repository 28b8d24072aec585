#pragma once

#include "core/features/groups/summary.h"

namespace scene::groups {

// For each picture, a few of the earlier ones that share the most landmarks with it. No picture is
// compared with all.
std::vector<std::vector<uint32_t>> find_candidates(std::span<const PictureSummary* const> pictures,
                                                   Job& job);

}  // namespace scene::groups
