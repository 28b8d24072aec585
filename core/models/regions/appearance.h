#pragma once

#include "core/models/regions/model.h"

// The stages that read no label: a region alone, then in its surroundings.
namespace scene::vsim {

struct NetworkInputs {
  Matrix rows;
  // The columns that come from the picture, and those of each of the user's spaces.
  std::vector<InputGroup> groups;
};

// Terms without values, with the scene's gates.
Terms no_terms(const RegionModel& model, const SceneState& scene);
// The log ratio to the prior of each row of probabilities. A row of zeros says nothing.
Matrix log_ratios(const Matrix& probabilities, const Row& prior);
// The same for a network's answer.
Matrix network_term(const RegionModel& model, const FoldedNetwork& network, const Matrix& inputs,
                    int fold);

NetworkInputs region_inputs(const SceneState& scene);
NetworkInputs surroundings_inputs(const SceneState& scene);

// Uses up scene.neighborhoods, or else finds them.
Terms appearance_terms(const RegionModel& model, SceneState& scene, Job& job);

}  // namespace scene::vsim
