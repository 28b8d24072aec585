#pragma once

#include "core/models/vsim/model.h"

namespace scene::vsim {

// The model depends on the images' names, boxes, labels, claims and contents, and on nothing else:
// not on their ids, their order or the number of threads.
Model train(std::vector<ImageScenes> images, const ContentLoader& load, const Settings& settings,
            Job& job);

}  // namespace scene::vsim
