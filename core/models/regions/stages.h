#pragma once

#include <string>
#include <vector>

#include "core/models/regions/context.h"

// The steps that a scene goes through, in order. Training and inference both follow them.
namespace scene::vsim {

struct Step {
  enum Kind : uint8_t {
    // A region alone; then with its margin, its picture and the claims about it.
    kAppearance,
    kSurroundings,
    // Finds each region's fellows. It alone has no Stage.
    kRelations,
    // From the beliefs about the others; from their given labels.
    kContext,
    kKnown,
  };

  Kind kind = kAppearance;
  // Of the steps that read context, from zero.
  int round = 0;
  // Whether it gives a final answer, with given labels or without.
  bool is_final = false;

  Others others() const { return kind == kKnown ? Others::kKnown : Others::kInferred; }
  // As scene_info has it.
  std::string name() const;
};

std::vector<Step> steps_of(const Settings& settings);

// The model is a RegionModel, constant or not.
auto& stage_of(auto& model, Step step) {
  if (step.kind == Step::kAppearance) return model.appearance;
  if (step.kind == Step::kSurroundings) return model.surroundings;
  return step.kind == Step::kKnown ? model.known : model.rounds[step.round];
}

// What the stage's network reads.
NetworkInputs inputs_of(Step step, const SceneState& scene);

// The terms that the step brings. Stage::context_pool weighs these alone.
Terms new_terms(const RegionModel& model, Step step, SceneState& scene, Job& job);

// Appends what earlier steps found, which completes the terms of Stage::pool.
void add_earlier_terms(const RegionModel& model, Step step, const SceneState& scene, Terms& terms);

// Keeps the step's pooled log ratios in the scene. Returns its probabilities.
const Matrix& conclude(const RegionModel& model, Step step, const Matrix& ratios,
                       SceneState& scene);

// For each region, the share of the others that have a given label. A lone region has only tags.
Row known_shares(const SceneState& scene);

// Probabilities from a stage that read the given labels, and from one that read none. The two were
// fitted for all labels and for none, and a partly labelled scene lies between.
Matrix blend_known(const RegionModel& model, const SceneState& scene, const Matrix& known_ratios,
                   const Matrix& inferred);

}  // namespace scene::vsim
