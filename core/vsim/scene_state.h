#pragma once

#include <vector>

#include "core/features/raw_features.h"
#include "core/vsim/folds.h"
#include "core/vsim/relations.h"

namespace scene::vsim {

// What inference has worked out about one scene so far. Training and scoring take it through the
// same stages. Matrices have a row a region.
struct SceneState {
  SceneFeatures features;
  ImageKey key;
  int fold = 0;
  // The given labels as the model numbers them, or -1.
  std::vector<int> labels;
  std::vector<Fellows> fellows;

  // Log ratios to the prior: from the region alone, and from it in its surroundings.
  Matrix appearance;
  Matrix surroundings;
  // The current probabilities, for which no given label was read.
  Matrix beliefs;

  Index regions() const { return std::ssize(features.boxes); }
};

}  // namespace scene::vsim
