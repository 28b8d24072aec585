#pragma once

#include "core/features/backbone/backbone.h"
#include "core/models/locator/locator.h"

namespace scene::locator {

struct Lesson {
  int fold = 0;
  Sight sight;
  Drawn drawn;
};

// From the first few of these scenes, which have pictures.
Projection learn_token_projection(std::span<const Scene> scenes, const ContentLoader& load,
                                  const backbone::Embedder& embedder, uint64_t seed, Job& job);

// Without `epochs`, it chooses them by the size of the lessons.
std::vector<Part> learn_parts(std::span<const Lesson> lessons, Index labels, int folds,
                              std::optional<int> epochs, uint64_t seed, Job& job);

}  // namespace scene::locator
