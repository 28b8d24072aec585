#pragma once

#include "core/features/backbone/backbone.h"
#include "core/learning/projection.h"

namespace scene::tagging {

// What the classifier reads of a backbone's tokens.
struct TokenInputs {
  backbone::Backbone backbone;
  // Typical tokens, at length one and less the mean: a row a word.
  Row mean;
  backbone::Linear words;
  Projection projection;

  Row features_of(const SceneContent& content, Job& job) const;

  static void fields(auto& self, auto&& field) {
    field("backbone", self.backbone);
    field("mean", self.mean);
    field("words", self.words);
    field("projection", self.projection);
  }
  void restore() const;
};

// Learns all but the backbone from the first of these scenes, which all have pictures. Returns the
// features, a row a scene.
Matrix learn_token_inputs(std::span<const Scene> scenes, const ContentLoader& load, uint64_t seed,
                          TokenInputs& inputs, Job& job);

}  // namespace scene::tagging
