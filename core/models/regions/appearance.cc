#include "core/models/regions/appearance.h"

#include <utility>

#include "core/features/classic/geometry.h"
#include "core/kernels/elementwise.h"

namespace scene::vsim {
namespace {

NetworkInputs gather_inputs(const SceneState& scene, bool with_surroundings) {
  constexpr float kMissingRate = 0.05F;
  const Matrix geometry = expanded_geometry(scene.features.boxes);
  const Matrix layout =
      with_surroundings ? layout_features(scene.features.boxes) : Matrix(scene.regions(), 0);
  std::vector parts{&geometry, &layout};
  Index next = geometry.cols() + layout.cols();
  std::vector<InputGroup> groups{{next, 0, kMissingRate}};
  // In order of name, which puts the user's spaces after the picture's.
  for (const auto& [name, values] : scene.features.spaces) {
    if (name == spaces::kGeometry || !(with_surroundings || describes_region(name))) continue;
    if (name.starts_with(spaces::kVectorPrefix)) groups.push_back({next, 0, kMissingRate});
    groups.back().count += values.rows.cols();
    next += values.rows.cols();
    parts.push_back(&values.rows);
  }
  return {side_by_side(parts), groups};
}

}  // namespace

Terms no_terms(const RegionModel& model, const SceneState& scene) {
  Terms terms;
  terms.gates = Matrix::Ones(scene.regions(), model.settings.paper ? 1 : 3);
  for (Index region = 0; !model.settings.paper && region < scene.regions(); ++region) {
    terms.gates(region, 1) = relative_size(scene.features.boxes[region]);
    terms.gates(region, 2) =
        std::log(static_cast<float>(std::min<Index>(scene.regions(), 50))) / 2 - 1;
  }
  return terms;
}

Matrix log_ratios(const Matrix& probabilities, const Row& prior) {
  // No single term can rule a label out.
  constexpr float kLeastRatio = 1e-3F;
  Matrix ratios = (probabilities.array().rowwise() / prior.array()).max(0) + kLeastRatio;
  kernels::log_in_place(cells(ratios));
  return ratios;
}

Matrix network_term(const RegionModel& model, const FoldedNetwork& network, const Matrix& inputs,
                    int fold) {
  return network.predict(inputs, fold).rowwise() - model.log_prior;
}

NetworkInputs region_inputs(const SceneState& scene) { return gather_inputs(scene, false); }

NetworkInputs surroundings_inputs(const SceneState& scene) { return gather_inputs(scene, true); }

Terms appearance_terms(const RegionModel& model, SceneState& scene, Job& job) {
  SceneNeighborhoods neighborhoods = std::exchange(scene.neighborhoods, {});
  for (const NeighborLda& space : std::span(model.neighbor_models).subspan(neighborhoods.size()))
    neighborhoods.push_back(space.neighborhoods(scene, job));
  Terms terms = no_terms(model, scene);
  for (size_t index = 0; index < model.neighbor_models.size(); ++index) {
    const NeighborLda& space = model.neighbor_models[index];
    terms.add("nnlda:" + space.space,
              log_ratios(
                  space.predict(scene, neighborhoods[index], model.references, model.settings, job),
                  model.prior));
  }
  if (!model.appearance.network.empty()) {
    terms.add("region_network",
              network_term(model, model.appearance.network, region_inputs(scene).rows, scene.fold));
  }
  return terms;
}

}  // namespace scene::vsim
