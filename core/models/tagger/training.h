#pragma once

#include "core/features/groups/groups.h"
#include "core/models/tagger/tagger.h"

namespace scene::tagging {

// What training is given besides the images.
struct Means {
  // It trains one, if it needs one and this is null.
  const words::Codebook* codebook = nullptr;
  backbone::Backbone backbone;
  words::WordCache& words;
  groups::Caches& groups;
};

// Learns from the images that have a picture and a given label.
Tagger train(std::vector<ImageScenes> images, const ContentLoader& load, const Settings& settings,
             Means means, Job& job);

}  // namespace scene::tagging
