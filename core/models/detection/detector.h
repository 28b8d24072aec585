#pragma once

#include <array>

#include "core/features/recipe.h"
#include "core/learning/folded_network.h"
#include "core/learning/term_weights.h"

namespace scene::vsim {

// How candidates are found, and what the network reads of them.
inline constexpr KnownRecipe kProposalsRecipe{"proposals", 1};

// The columns of claim_features().
constexpr std::array kRescoringTerms{"one",   "score",   "appearance", "context",
                                     "prior", "covered", "support"};

// What is learnt about boxes that may be no objects: our own candidates, and a detector's.
struct Detector {
  FeatureRecipe<kProposalsRecipe> recipe;
  // Empty without pictures. See proposals.h.
  FoldedNetwork objectness;
  // Weights for claim_features(): a row for each fold, and a last one. See rescoring.h.
  TermWeights rescoring;

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("objectness", self.objectness);
    field("rescoring", self.rescoring);
  }
  void restore() { rescoring.arrange_as(kRescoringTerms); }
};

}  // namespace scene::vsim
