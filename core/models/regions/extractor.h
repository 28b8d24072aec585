#pragma once

#include "core/features/backbone/backbone.h"
#include "core/features/classic/vocabulary.h"
#include "core/features/looks.h"
#include "core/learning/projection.h"

namespace scene {

// From a scene to short, standardised features: the codebooks or the backbone, and then a
// projection for each space.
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
  backbone::Backbone backbone;
  // In order of name.
  std::vector<Space> spaces;

  bool sees_pictures() const { return !vocabulary.empty() || !backbone.empty(); }
  // The result has exactly this extractor's spaces.
  SceneFeatures extract(const Scene& scene, const SceneContent& content, Job& job) const;

  // By the backbone, or else by the classic spaces. Fails unless it sees pictures.
  Viewer viewer(uint64_t key) const;

  static void fields(auto& self, auto&& field) {
    field("vocabulary", self.vocabulary);
    field("spaces", self.spaces);
    field("backbone", self.backbone);
  }
};

// Learns the extractor's spaces from the earlier scenes, so their order should be random. Returns
// what extract() would give for each. `seen` is called once for each scene, from any thread.
std::vector<SceneFeatures> learn_spaces(
    std::span<const Scene> scenes, const ContentLoader& load, uint64_t seed, Extractor& extractor,
    Job& job, const std::function<void(size_t, const SceneContent&)>& seen);

}  // namespace scene
