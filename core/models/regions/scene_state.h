#pragma once

#include <vector>

#include "core/corpus/folds.h"
#include "core/corpus/labels.h"
#include "core/features/spaces.h"
#include "core/kernels/nearest.h"
#include "core/learning/folded_network.h"
#include "core/models/regions/relations.h"

namespace scene::vsim {

// Indexes are those of References.
using Neighborhood = std::vector<kernels::Neighbor>;
// For each of the model's neighbour spaces, for each region.
using SceneNeighborhoods = std::vector<std::vector<Neighborhood>>;

// What inference has worked out about one scene so far. Training and scoring take it through the
// same stages. Matrices have a row a region.
struct SceneState {
  SceneFeatures features;
  ImageKey key;
  int fold = 0;
  // The given labels as the model numbers them, or -1.
  std::vector<int> labels;
  std::vector<Fellows> fellows;
  // Only where training has found them already.
  SceneNeighborhoods neighborhoods;

  // Each is empty where there is none, or the model has no use for it. The claims about the boxes,
  // as log ratios; for each label, those about the image, and whether it is a tag; all its tags.
  Matrix box_claims;
  Row image_claims;
  Row tagged;
  Row tags;

  // Log ratios to the prior: from the region alone, and from it in its surroundings.
  Matrix appearance;
  Matrix surroundings;
  // The current probabilities, for which no given label was read.
  Matrix beliefs;
  // Those with the others' labels as context.
  Matrix informed;

  Index regions() const { return std::ssize(features.boxes); }
};

}  // namespace scene::vsim
