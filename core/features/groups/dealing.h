#pragma once

#include "core/corpus/folds.h"
#include "core/features/groups/groups.h"

namespace scene::groups {

// Which of these images' pictures must share a fold. A group that is more than a fold's share of
// them is cut up, so that each part of it has something to be judged by.
PictureLeaders find_leaders(std::span<const ImageScenes> images, const ContentLoader& load,
                            int folds, Caches& caches, Job& job);

}  // namespace scene::groups
