#include "core/models/regions/inference.h"

#include "core/archive/archive.h"
#include "core/models/regions/stages.h"

namespace scene::vsim {
namespace {

void take_step(const RegionModel& model, Step step, SceneState& scene, Posterior& posterior,
               Job& job) {
  const Stage& stage = stage_of(model, step);
  Terms terms = new_terms(model, step, scene, job);
  if (step.is_final) {
    const Matrix ratios = stage.context_pool.combine(terms);
    posterior.context = step.kind == Step::kKnown
                            ? blend_known(model, scene, ratios, posterior.context)
                            : probabilities(ratios, model.log_prior);
  }
  add_earlier_terms(model, step, scene, terms);
  const Matrix pooled = stage.pool.combine(terms);
  const Matrix& found = conclude(model, step, pooled, scene);
  if (step.kind == Step::kAppearance) posterior.appearance = found;
  if (step.is_final) posterior.joint = found;
}

Posterior infer_together(const RegionModel& model, const Scene& input, const SceneContent& content,
                         bool use_labels, Job& job, const StateSource& prepared) {
  const Matrix prior = model.prior.replicate(std::ssize(input.regions), 1);
  Posterior posterior{{prior, prior, prior}};
  if (input.regions.empty()) return posterior;
  SceneState scene = prepared ? prepared(input, content) : prepare(model, input, content, job);
  posterior.fold = scene.fold;
  posterior.picture = scene.features.picture();
  if (!model.has_regions()) return posterior;

  read_evidence(model, input, use_labels, scene, job);
  const Row shares = known_shares(scene);
  for (const Step step : steps_of(model.settings)) {
    // Where every label is given, no belief would be read.
    const bool is_idle = (step.kind == Step::kContext && shares.minCoeff() == 1) ||
                         (step.kind == Step::kKnown && shares.sum() == 0);
    if (step.kind == Step::kRelations) {
      relate(model, scene, job);
    } else if (!is_idle) {
      take_step(model, step, scene, posterior, job);
    }
  }
  require_intact(posterior.joint.allFinite() && posterior.appearance.allFinite() &&
                     posterior.context.allFinite(),
                 "its weights overflow");
  return posterior;
}

}  // namespace

SceneState prepare(const RegionModel& model, const Scene& scene, const SceneContent& content,
                   Job& job) {
  SceneState state;
  state.features = model.extractor.extract(scene, content, job);
  state.key = ImageKey::of(scene, content);
  state.fold = model.folds.fold_of(state.key);
  return state;
}

Matrix appearance_alone(const RegionModel& model, const Scene& input, const SceneContent& content,
                        Job& job) {
  SceneState scene = prepare(model, input, content, job);
  return probabilities(model.appearance.pool.combine(appearance_terms(model, scene, job)),
                       model.log_prior);
}

Posterior infer(const RegionModel& model, const Scene& input, const SceneContent& content,
                bool use_labels, Job& job, const StateSource& prepared) {
  Posterior posterior = infer_together(model, input, content, use_labels, job, prepared);
  const auto crowds = std::ranges::count_if(input.regions, &Region::crowd);
  if (crowds == 0 || crowds == std::ssize(input.regions) || model.recipe.version == 1)
    return posterior;
  // As in training, the other regions never see a crowd.
  Scene others = input;
  std::erase_if(others.regions, std::mem_fn(&Region::crowd));
  SceneContent of_others = content.with_boxes(0);
  std::vector<Index> rows;
  for (Index region = 0; region < std::ssize(input.regions); ++region) {
    if (input.regions[region].crowd) continue;
    rows.push_back(region);
    of_others.regions.push_back(content.regions[region]);
  }
  const Posterior alone = infer_together(model, others, of_others, use_labels, job, prepared);
  for (const auto part : {&Posterior::joint, &Posterior::appearance, &Posterior::context})
    (posterior.*part)(rows, Eigen::all) = alone.*part;
  return posterior;
}

}  // namespace scene::vsim
