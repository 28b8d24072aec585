#pragma once

#include <functional>

#include "core/corpus/scene.h"
#include "core/features/classic/working_picture.h"
#include "core/features/recipe.h"
#include "core/learning/fisher.h"

namespace scene::tagging {

// Version 1 decoded a large JPEG more coarsely than the words do, and so could share no work.
inline constexpr KnownRecipe kAppearanceRecipe{"appearance", 2};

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
  Row features_of(WorkingPicture& picture) const;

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

// Is given a scene's number and its picture.
using PictureTask = std::function<void(size_t, WorkingPicture&)>;

// Learns from the first of these scenes, which all have pictures. `seen` is called once for each
// scene, from any thread.
LearntAppearance learn_appearance(std::span<const Scene> scenes, const ContentLoader& load,
                                  uint64_t seed, Job& job, const PictureTask& seen);

}  // namespace scene::tagging
