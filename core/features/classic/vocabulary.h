#pragma once

#include <span>

#include "core/corpus/scene.h"
#include "core/features/classic/patches.h"
#include "core/features/classic/working_picture.h"
#include "core/features/recipe.h"
#include "core/features/spaces.h"
#include "core/learning/codebook.h"

namespace scene {

inline constexpr KnownRecipe kClassicRecipe{"classic", 1};

// The codebooks. All are empty for a corpus without pictures.
struct Vocabulary {
  PointSet textons;
  PointSet sift;
  // Also empty if only the paper's three spaces are wanted.
  PatchDictionary patches;
  FeatureRecipe<kClassicRecipe> recipe = {};

  bool empty() const { return sift.index.size() == 0; }

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("textons", self.textons);
    field("sift", self.sift);
    field("patches", self.patches);
  }
  void restore() const;
};

// Learns from the first few scenes that have pictures.
Vocabulary learn_vocabulary(std::span<const Scene> scenes, const ContentLoader& load,
                            bool paper_spaces_only, uint64_t seed, Job& job);

// Adds the classic spaces of the boxes that `features` has. The vocabulary is not empty.
void add_classic_features(const Vocabulary& vocabulary, WorkingPicture& picture,
                          const SceneContent& content, cv::Size2d frame, bool with_surroundings,
                          SceneFeatures& features, Job& job);

}  // namespace scene
