#pragma once

#include <span>

#include "core/base/options.h"
#include "core/corpus/scene.h"
#include "core/features/backbone/tokens.h"
#include "core/features/recipe.h"

namespace scene::backbone {

inline constexpr KnownRecipe kRecipe{"backbone", 1};

// A transformer at one resolution. Any thread may call it.
struct Embedder {
  const Transformer& network;
  int resolution = 0;

  // What scene_embedding stores for a picture.
  std::string embed(std::string_view pixels, Job& job) const;
  // Always by way of that, so that it makes no difference whether the content has it already.
  Tokens tokens_of(const SceneContent& content, Job& job, bool with_patches = true) const;
};

// What a model carries of its backbone. It is empty in a model without one.
struct Backbone {
  FeatureRecipe<kRecipe> recipe;
  Transformer network;
  int32_t resolution = 0;

  bool empty() const { return network.empty(); }
  Embedder embedder() const { return {network, resolution}; }
  // Adds it to what scene_info shows.
  void describe(Json& info) const;

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("network", self.network);
    field("resolution", self.resolution);
  }
  void restore() const;
};

Json describe(const Transformer& network);

// Reads the option `classic`, which only a model with a backbone can do without.
bool keeps_classic(Options& options, bool has_backbone, bool fallback);

// Reads the option `resolution`. Zero leaves it to choose_resolution().
int resolution_from(Options& options);

// By the sizes of the images' given boxes and pictures, in a few coarse steps.
int choose_resolution(std::span<const ImageScenes> images, int patch);

}  // namespace scene::backbone
