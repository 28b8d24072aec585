#pragma once

#include "core/features/recipe.h"
#include "core/models/locator/edges.h"
#include "core/models/locator/trunk.h"

namespace scene::locator {

// Sights, cells, and the inputs of the networks for edges and names.
inline constexpr KnownRecipe kRecipe{"locator", 1};

// The networks that were trained on one half of the folds.
struct Half {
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
  // The first never saw an even fold, and the second never an odd one.
  std::vector<Half> halves;

  bool empty() const { return halves.empty(); }
  // The half that never saw the fold, or both for an image that is in none.
  std::span<const Half> halves_for(int fold, int folds) const {
    return fold < folds ? std::span(halves).subspan(fold % 2, 1) : std::span(halves);
  }

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("projection", self.projection);
    field("halves", self.halves);
  }
  void require_shape(Index token_length, Index labels) const;
};

// For each box: the trunk's last hidden map and the tokens, pooled over it; the strongest
// components of the whole picture; and its shape.
Matrix naming_inputs(const View& view, const Matrix& hidden, std::span<const Box> boxes,
                     const Matrix& pooling);
Index naming_width(Index channels, Index token_length);

}  // namespace scene::locator
