#include "core/models/regions/stages.h"

#include "core/kernels/elementwise.h"

namespace scene::vsim {

std::string Step::name() const {
  if (kind == kContext) return concat("round_", round + 1);
  if (kind == kKnown) return "use_labels";
  return kind == kAppearance ? "appearance" : "surroundings";
}

std::vector<Step> steps_of(const Settings& settings) {
  std::vector<Step> steps{{Step::kAppearance}, {Step::kSurroundings}, {Step::kRelations}};
  for (int round = 0; round < settings.rounds; ++round)
    steps.push_back({Step::kContext, round, round + 1 == settings.rounds});
  steps.push_back({Step::kKnown, settings.rounds, true});
  return steps;
}

NetworkInputs inputs_of(Step step, const SceneState& scene) {
  if (step.kind == Step::kAppearance) return region_inputs(scene);
  if (step.kind == Step::kSurroundings) return surroundings_inputs(scene);
  return context_inputs(scene, sum_context(scene, step.others()), step.others());
}

Terms new_terms(const RegionModel& model, Step step, SceneState& scene, Job& job) {
  if (step.kind == Step::kAppearance) return appearance_terms(model, scene, job);
  const Stage& stage = stage_of(model, step);
  if (step.kind != Step::kSurroundings)
    return context_terms(model, stage, scene, step.others(), step.round, job);
  // Every later stage has this term too, so it is kept with the scene.
  if (!stage.network.empty())
    scene.surroundings =
        network_term(model, stage.network, inputs_of(step, scene).rows, scene.fold);
  return no_terms(model, scene);
}

void add_earlier_terms(const RegionModel& model, Step step, const SceneState& scene, Terms& terms) {
  if (step.kind == Step::kAppearance) return;
  terms.add("appearance", scene.appearance);
  if (!model.surroundings.network.empty()) terms.add("surroundings", scene.surroundings);
  // A detector's word is taken as it stands until training shows its worth.
  terms.add("detector",
            scene.box_claims.size() > 0 ? scene.box_claims
                                        : Matrix::Zero(scene.regions(), model.labels.size()),
            1);
  if (model.evidence.image_claims)
    terms.add("image_score", scene.image_claims.replicate(scene.regions(), 1));
  // A correction to the prior's own weight of one.
  terms.add("prior", model.log_prior.replicate(scene.regions(), 1));
}

const Matrix& conclude(const RegionModel& model, Step step, const Matrix& ratios,
                       SceneState& scene) {
  if (step.kind == Step::kKnown)
    return scene.informed = blend_known(model, scene, ratios, scene.beliefs);
  if (step.kind == Step::kAppearance) scene.appearance = ratios;
  return scene.beliefs = probabilities(ratios, model.log_prior);
}

Row known_shares(const SceneState& scene) {
  if (scene.regions() == 1) return Row::Constant(1, std::min(1.0F, scene.tags.sum()));
  const Index known = scene.regions() - std::ranges::count(scene.labels, -1);
  Row shares(scene.regions());
  for (Index region = 0; region < scene.regions(); ++region) {
    shares(region) = static_cast<float>(known - (scene.labels[region] >= 0 ? 1 : 0)) /
                     static_cast<float>(scene.regions() - 1);
  }
  return shares;
}

Matrix blend_known(const RegionModel& model, const SceneState& scene, const Matrix& known_ratios,
                   const Matrix& inferred) {
  const Row shares = known_shares(scene);
  Matrix ratios = inferred.cwiseMax(1e-30F);
  kernels::log_in_place(cells(ratios));
  ratios.rowwise() -= model.log_prior;
  const Row rest = 1 - shares.array();
  Matrix blended = probabilities(shares.asDiagonal() * known_ratios + rest.asDiagonal() * ratios,
                                 model.log_prior);
  // Exactly as in a scene with no label, so that not even rounding shows a region's own.
  for (Index region = 0; region < blended.rows(); ++region) {
    if (shares(region) == 0) blended.row(region) = inferred.row(region);
  }
  return blended;
}

}  // namespace scene::vsim
