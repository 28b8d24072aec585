#pragma once

#include "core/features/groups/groups.h"
#include "core/models/vsim/model.h"

namespace scene::vsim {

// The model depends on the images' names, boxes, labels, claims and contents, and on nothing else:
// not on their ids, their order or the number of threads.
Model train(std::vector<ImageScenes> images, const ContentLoader& load, const Settings& settings,
            backbone::Backbone backbone, groups::Caches& caches, Job& job);

}  // namespace scene::vsim
