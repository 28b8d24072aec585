#pragma once

#include "core/features/classic/raw_features.h"
#include "core/learning/projection.h"

namespace scene {

// From a scene to short, standardised features: the codebooks, then a projection for each space.
struct Extractor {
  struct Space {
    std::string name;
    Projection projection;

    static void fields(auto& self, auto&& field) {
      field("name", self.name);
      field("projection", self.projection);
    }
  };

  Vocabulary vocabulary;
  // In order of name.
  std::vector<Space> spaces;

  // The result has exactly this extractor's spaces.
  SceneFeatures extract(const Scene& scene, const SceneContent& content, Job& job) const;

  static void fields(auto& self, auto&& field) {
    field("vocabulary", self.vocabulary);
    field("spaces", self.spaces);
  }
};

struct LearntFeatures {
  Extractor extractor;
  // As extract() would give them.
  std::vector<SceneFeatures> scenes;
};

// Learns from the earlier scenes, so their order should be random. `seen` is called once for each
// scene, from any thread.
LearntFeatures learn_features(std::span<const Scene> scenes, const ContentLoader& load,
                              bool paper_spaces_only, uint64_t seed, Job& job,
                              const std::function<void(size_t, const SceneContent&)>& seen);

}  // namespace scene
