#pragma once

#include "core/models/vsim/model.h"

// The stages that read no label: a region alone, then in its surroundings.
namespace scene::vsim {

struct NetworkInputs {
  Matrix rows;
  // The columns that come from the picture, and those of each of the user's spaces.
  std::vector<InputGroup> groups;
};

// Terms without values, with the scene's gates.
Terms no_terms(const Model& model, const SceneState& scene);
// The log ratio to the prior of each row of probabilities. A row of zeros says nothing.
Matrix log_ratios(const Matrix& probabilities, const Row& prior);
// The same for a network's answer.
Matrix network_term(const Model& model, const FoldedNetwork& network, const Matrix& inputs,
                    int fold);

NetworkInputs region_inputs(const SceneState& scene);
NetworkInputs surroundings_inputs(const SceneState& scene);

// For each of the model's neighbour spaces, for each region.
using SceneNeighborhoods = std::vector<std::vector<Neighborhood>>;
SceneNeighborhoods find_neighborhoods(const Model& model, const SceneState& scene, Job& job);
Terms appearance_terms(const Model& model, const SceneState& scene,
                       const SceneNeighborhoods& neighborhoods, Job& job);

// Sets scene.surroundings.
void view_surroundings(const Model& model, SceneState& scene);
// Appends what the two stages found, the claims, and the prior as a correction to its own weight of
// one.
void add_own_terms(const Model& model, const SceneState& scene, Terms& terms);

}  // namespace scene::vsim
