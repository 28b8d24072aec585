#pragma once

#include "core/models/tagger/tagger.h"

namespace scene::tagging {

// Learns from the images that have a picture and a given label. It trains a codebook too, unless
// one is given.
Tagger train(std::span<const ImageScenes> images, const ContentLoader& load,
             const Settings& settings, const words::Codebook* codebook, words::WordCache& cache,
             Job& job);

}  // namespace scene::tagging
