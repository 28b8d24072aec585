#include "core/models/regions/inference.h"

#include <algorithm>

#include "core/archive/archive.h"
#include "core/kernels/elementwise.h"

namespace scene::vsim {
namespace {

// Log ratios to the prior.
struct StageRatios {
  Matrix joint;
  Matrix context;
};

StageRatios run_stage(const Model& model, const ContextStage& stage, const SceneState& scene,
                      Others others, int round, Job& job) {
  Terms terms = context_terms(model, stage, scene, others, round, job);
  StageRatios ratios;
  if (round + 1 >= model.settings.rounds) ratios.context = stage.context_pool.combine(terms);
  add_own_terms(model, scene, terms);
  ratios.joint = stage.pool.combine(terms);
  return ratios;
}

// For each region, the share of the others that have a given label. A lone region has only tags.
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

Matrix appearance_ratios(const Model& model, const SceneState& scene, Job& job) {
  return model.appearance_pool.combine(
      appearance_terms(model, scene, find_neighborhoods(model, scene, job), job));
}

// Leaves the last round's beliefs in the scene, and returns what its context alone said.
Matrix infer_without_labels(const Model& model, SceneState& scene, Job& job) {
  Terms own = no_terms(model, scene);
  add_own_terms(model, scene, own);
  scene.beliefs = probabilities(model.first_pool.combine(own), model.log_prior);
  StageRatios ratios;
  for (int round = 0; round < model.settings.rounds; ++round) {
    ratios = run_stage(model, model.rounds[round], scene, Others::kInferred, round, job);
    scene.beliefs = probabilities(ratios.joint, model.log_prior);
  }
  return probabilities(ratios.context, model.log_prior);
}

}  // namespace

SceneState prepare(const Model& model, const Scene& scene, const SceneContent& content, Job& job) {
  SceneState state;
  state.features = model.extractor.extract(scene, content, job);
  state.key = ImageKey::of(scene, content);
  state.fold = model.folds.fold_of(state.key);
  return state;
}

Matrix appearance_alone(const Model& model, const Scene& input, const SceneContent& content,
                        Job& job) {
  return probabilities(appearance_ratios(model, prepare(model, input, content, job), job),
                       model.log_prior);
}

Matrix blend_known(const Model& model, const SceneState& scene, const Matrix& known_ratios,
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

Posterior infer(const Model& model, const Scene& input, const SceneContent& content,
                bool use_labels, Job& job, const StateSource& prepared) {
  const Matrix prior = model.prior.replicate(std::ssize(input.regions), 1);
  Posterior posterior{prior, prior, prior};
  if (input.regions.empty()) return posterior;
  SceneState scene = prepared ? prepared(input, content) : prepare(model, input, content, job);
  posterior.fold = scene.fold;
  posterior.picture = scene.picture();
  if (!model.has_regions()) return posterior;
  read_evidence(model, input, use_labels, scene, job);
  scene.appearance = appearance_ratios(model, scene, job);
  posterior.appearance = probabilities(scene.appearance, model.log_prior);
  view_surroundings(model, scene);
  relate(model, scene, job);

  const Row shares = known_shares(scene);
  // Where every label is given, no belief would be read.
  scene.beliefs = prior;
  if (shares.minCoeff() < 1) posterior.context = infer_without_labels(model, scene, job);
  posterior.joint = scene.beliefs;
  if (shares.sum() > 0) {
    const StageRatios known =
        run_stage(model, model.known, scene, Others::kKnown, model.settings.rounds, job);
    posterior.joint = blend_known(model, scene, known.joint, posterior.joint);
    posterior.context = blend_known(model, scene, known.context, posterior.context);
  }
  require_intact(posterior.joint.allFinite() && posterior.appearance.allFinite() &&
                     posterior.context.allFinite(),
                 "its weights overflow");
  return posterior;
}

}  // namespace scene::vsim
