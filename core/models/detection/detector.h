#pragma once

#include <array>

#include "core/features/recipe.h"
#include "core/learning/folded_network.h"
#include "core/learning/term_weights.h"
#include "core/models/locator/locator.h"

namespace scene::vsim {

// How candidates are found, and what the network reads of them.
inline constexpr KnownRecipe kProposalsRecipe{"proposals", 1};

// The columns of claim_features().
constexpr std::array kRescoringTerms{"one",   "score",   "appearance", "context",
                                     "prior", "covered", "support"};

// The columns of located_terms(). The last three are the scene's.
constexpr std::array kLocatedTerms{"one",  "fit",     "object", "label",  "edges",
                                   "size", "picture", "pam",    "support"};
constexpr Index kSceneTerms = 3;

// What is learnt about boxes that may be no objects: our own candidates, and a detector's.
struct Detector {
  FeatureRecipe<kProposalsRecipe> recipe;
  // Empty without pictures, or with a locator. See proposals.h.
  FoldedNetwork objectness;
  // Weights for claim_features(): a row for each fold, and a last one. See rescoring.h.
  TermWeights rescoring;
  locator::Locator locator;
  // Weights for located_terms(): a row without the scene's, and one with them. See located.h.
  TermWeights scoring = TermWeights::zeros(2, kLocatedTerms);

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("objectness", self.objectness);
    field("rescoring", self.rescoring);
    field("locator", self.locator);
    field("scoring", self.scoring);
  }
  void restore() {
    rescoring.arrange_as(kRescoringTerms);
    scoring.arrange_as(kLocatedTerms);
  }
};

}  // namespace scene::vsim
