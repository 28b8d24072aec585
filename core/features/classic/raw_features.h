#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/corpus/scene.h"
#include "core/features/classic/patches.h"
#include "core/features/recipe.h"
#include "core/learning/codebook.h"

namespace scene {

// The built-in feature spaces. A user's space is named kVectorPrefix and then its own name.
namespace spaces {
inline const std::string kColour = "colour";
inline const std::string kTexture = "texture";
inline const std::string kSift = "sift";
inline const std::string kGeometry = "geometry";
inline const std::string kPalette = "palette";
inline const std::string kPatches = "patches";
inline const std::string kSurround = "surround";
inline const std::string kImage = "image";
inline const std::string kVectorPrefix = "vector:";
}  // namespace spaces

// False for the spaces that describe what is around a region.
inline bool describes_region(const std::string& space) {
  return space != spaces::kSurround && space != spaces::kImage;
}

// One space's features for the regions of a scene. The row of a region without any is zero.
struct SpaceRows {
  Matrix rows;
  std::vector<bool> present;
};

struct SceneFeatures {
  // In fractions of the frame, inside it, and never flat.
  std::vector<Box> boxes;
  // Only those that some region has.
  std::map<std::string, SpaceRows> spaces;
};

inline constexpr KnownRecipe kClassicRecipe{"classic", 1};

// The codebooks. All are empty for a corpus without pictures.
struct Vocabulary {
  PointSet textons;
  PointSet sift;
  // Also empty if only the paper's three spaces are wanted.
  PatchDictionary patches;
  FeatureRecipe<kClassicRecipe> recipe = {};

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

SceneFeatures raw_features(const Vocabulary& vocabulary, const Scene& scene,
                           const SceneContent& content, Job& job);

}  // namespace scene
