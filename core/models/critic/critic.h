#pragma once

#include "core/corpus/predictions.h"
#include "core/models/critic/calibration.h"
#include "core/models/critic/hearing.h"

namespace scene::critic {

// The inputs that a Testimony gives.
inline constexpr KnownRecipe kRecipe{"critic", 1};

// Empty in a model without a locator.
struct Critic {
  FeatureRecipe<kRecipe> recipe;
  // For each label, the mean of shape_of() its boxes, and then the spread.
  Matrix shapes;
  // Whether training had the user's detections.
  bool hears_witness = false;
  FoldedNetwork of_boxes;
  FoldedNetwork of_suspects;
  Calibration odd;
  Calibration empty;
  Calibration missing;
  // Of the training images, in order of key, so that auditing them takes no backbone.
  std::vector<Critique> critiques;

  bool is_trained() const { return !of_boxes.empty(); }
  // It has a doubt for each of `objects` drawn ones, and its boxes are in patches.
  Critique conclude(const Hearing& hearing, size_t objects) const;
  const Critique* find(uint64_t key) const;

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("shapes", self.shapes);
    field("hears_witness", self.hears_witness);
    field("of_boxes", self.of_boxes);
    field("of_suspects", self.of_suspects);
    field("odd", self.odd);
    field("empty", self.empty);
    field("missing", self.missing);
    field("critiques", self.critiques);
  }
  void require_labels(Index labels) const;
};

// The log odds against kGiven, for each row of logits, of the classes [first, first + count).
Row log_odds_of(const Matrix& logits, Index first, Index count);

}  // namespace scene::critic
