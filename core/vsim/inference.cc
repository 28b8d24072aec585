#include "core/vsim/inference.h"

#include <algorithm>

#include "core/base/archive.h"

namespace scene::vsim {
namespace {

// Log ratios to the prior.
struct Verdict {
  Matrix joint;
  Matrix context;
};

Verdict run_stage(const Model& model, const ContextStage& stage, const SceneState& scene,
                  Others others, int round, Job& job) {
  Terms terms = context_terms(model, stage, scene, others, round, job);
  Verdict verdict;
  if (round + 1 >= model.settings.rounds) verdict.context = stage.context_pool.combine(terms);
  add_own_terms(model, scene, terms);
  verdict.joint = stage.pool.combine(terms);
  return verdict;
}

// For each region, the share of the others that have a given label; zero if there are none.
Row known_shares(const SceneState& scene) {
  const Index known = scene.regions() - std::ranges::count(scene.labels, -1);
  Row shares(scene.regions());
  for (Index region = 0; region < scene.regions(); ++region) {
    shares(region) = static_cast<float>(known - (scene.labels[region] >= 0 ? 1 : 0)) /
                     static_cast<float>(std::max<Index>(1, scene.regions() - 1));
  }
  return shares;
}

}  // namespace

SceneState prepare(const Model& model, const Scene& scene, const SceneContent& content, Job& job) {
  SceneState state;
  state.features = model.extractor.extract(scene, content, job);
  state.key = ImageKey::of(scene, content);
  state.fold = model.folds.fold_of(state.key);
  return state;
}

Posterior infer(const Model& model, const Scene& input, const SceneContent& content,
                const std::vector<int>& labels, Job& job) {
  if (input.regions.empty()) {
    const Matrix none(0, model.prior.size());
    return {none, none, none};
  }
  SceneState scene = prepare(model, input, content, job);
  scene.labels = labels;
  scene.appearance = model.appearance_pool.combine(
      appearance_terms(model, scene, find_neighborhoods(model, scene, job), job));
  view_surroundings(model, scene);
  relate(model, scene, job);
  Terms own = no_terms(model, scene);
  add_own_terms(model, scene, own);
  scene.beliefs = probabilities(model.first_pool.combine(own), model.log_prior);

  Verdict verdict;
  for (int round = 0; round < model.settings.rounds; ++round) {
    verdict = run_stage(model, model.rounds[round], scene, Others::kInferred, round, job);
    scene.beliefs = probabilities(verdict.joint, model.log_prior);
  }
  // The two stages were fitted for no label and for all. A partly labelled scene lies between.
  const Row shares = known_shares(scene);
  if (shares.sum() > 0) {
    const Verdict known =
        run_stage(model, model.known, scene, Others::kKnown, model.settings.rounds, job);
    const Row rest = 1 - shares.array();
    verdict.joint = shares.asDiagonal() * known.joint + rest.asDiagonal() * verdict.joint;
    verdict.context = shares.asDiagonal() * known.context + rest.asDiagonal() * verdict.context;
  }
  Posterior posterior{probabilities(verdict.joint, model.log_prior),
                      probabilities(scene.appearance, model.log_prior),
                      probabilities(verdict.context, model.log_prior)};
  require_intact(posterior.joint.allFinite() && posterior.appearance.allFinite() &&
                     posterior.context.allFinite(),
                 "its weights overflow");
  return posterior;
}

}  // namespace scene::vsim
