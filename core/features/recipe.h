#pragma once

#include <cstdint>
#include <string>

#include "core/base/error.h"
#include "core/base/json.h"

namespace scene {

// A way of computing features. Weights suit only the features that they were learnt on, so a change
// to those takes a new version, and the code keeps computing the earlier ones.
struct KnownRecipe {
  const char* name;
  uint32_t newest;
};

// The recipe that a part of a model was trained with. It comes first in the part's fields(), so
// that a newer part is refused as that, and not as damaged.
template <const KnownRecipe& kKnown>
struct FeatureRecipe {
  std::string name = kKnown.name;
  uint32_t version = kKnown.newest;

  // Adds it to what scene_info shows.
  void describe(Json& info) const { info["recipes"][name] = version; }

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("version", self.version);
  }
  void restore() const {
    if (name == kKnown.name && version > 0 && version <= kKnown.newest) return;
    fail("the model's features follow version ", version, " of the recipe '", name,
         "', and this release has '", kKnown.name, "' up to version ", kKnown.newest,
         "; a newer sqlite-scene is needed");
  }
};

}  // namespace scene
