#pragma once

#include "core/features/recipe.h"
#include "core/models/locator/edges.h"
#include "core/models/locator/trunk.h"

namespace scene::locator {

// Sights, cells, and the inputs of the networks for edges and names.
inline constexpr KnownRecipe kRecipe{"locator", 1};

// Networks that were trained together.
struct Part {
  Trunk trunk;
  Network edges;
  // Gives a box one of the labels, or a last class for none. It reads naming_inputs().
  Network names;

  static void fields(auto& self, auto&& field) {
    field("trunk", self.trunk);
    field("edges", self.edges);
    field("names", self.names);
  }
};

// Empty in a model without a backbone.
struct Locator {
  FeatureRecipe<kRecipe> recipe;
  // From the backbone's tokens to those of a sight. A list, so that it can be absent.
  std::vector<Projection> projection;
  // One for each fold, or only two. A part never saw the folds that equal it modulo their number.
  std::vector<Part> parts;

  bool empty() const { return parts.empty(); }
  // The part that never saw the fold, or all for an image that is in none.
  std::span<const Part> parts_for(int fold, int folds) const {
    return fold < folds ? std::span(parts).subspan(fold % parts.size(), 1) : std::span(parts);
  }

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("projection", self.projection);
    field("parts", self.parts);
  }
  void require_shape(Index token_length, Index labels) const;
};

// For each box: the trunk's last hidden map and the tokens, pooled over it; the strongest
// components of the whole picture; and its shape.
Matrix naming_inputs(const View& view, const Matrix& hidden, std::span<const Box> boxes,
                     const Matrix& pooling);
Index naming_width(Index channels, Index token_length);

}  // namespace scene::locator
