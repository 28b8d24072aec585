#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/learning/network.h"

namespace scene {

// One network for each fold, trained on the others. Empty where the model does not use it.
struct FoldedNetwork {
  std::vector<Network> parts;

  bool empty() const { return parts.empty(); }
  bool is_absent_or_has(Index classes) const {
    return empty() || parts.front().classes() == classes;
  }
  // By the part that never saw the fold, or for a new image by all together.
  Matrix logits(const Matrix& inputs, int fold) const;
  // The same as log probabilities.
  Matrix predict(const Matrix& inputs, int fold) const;

  static void fields(auto& self, auto&& field) { field("parts", self.parts); }
};

// One scene's examples. Rows whose target is -1 are left out.
struct FoldedExamples {
  int fold = 0;
  Matrix inputs;
  std::vector<int> targets = {};
  // In place of the targets, where a row may have several classes: rows x classes, 0 or 1.
  Matrix present = {};
};

FoldedNetwork train_folded(std::span<const FoldedExamples> scenes, int folds, const Row& log_prior,
                           const NetworkRecipe& recipe, uint64_t seed, const std::string& stage,
                           Job& job);

}  // namespace scene
