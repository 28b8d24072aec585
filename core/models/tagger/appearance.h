#pragma once

#include "core/corpus/scene.h"
#include "core/features/recipe.h"
#include "core/learning/fisher.h"

namespace scene::tagging {

inline constexpr KnownRecipe kAppearanceRecipe{"appearance", 1};

// What a whole picture looks like: Fisher vectors of dense descriptors, reduced by PCA.
struct Appearance {
  struct Channel {
    FisherEncoder encoder;
    Projection projection;

    static void fields(auto& self, auto&& field) {
      field("encoder", self.encoder);
      field("projection", self.projection);
    }
  };

  // Shape and colour; or none, where the tagger does without.
  std::vector<Channel> channels;
  FeatureRecipe<kAppearanceRecipe> recipe = {};

  Index length() const;
  Row features_of(const SceneContent& content) const;

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("channels", self.channels);
  }
  void restore() const;
};

struct LearntAppearance {
  Appearance appearance;
  // A row a scene.
  Matrix features;
};

// Learns from the first of these scenes, which all have pictures.
LearntAppearance learn_appearance(std::span<const Scene> scenes, const ContentLoader& load,
                                  uint64_t seed, Job& job);

}  // namespace scene::tagging
