#pragma once

#include "core/models/regions/appearance.h"
#include "core/topics/fold_in.h"

// What the other regions of a scene say about a region. Nothing here reads a region's own row of
// beliefs, or its own label, into its own terms.
namespace scene::vsim {

// Whether the other regions' given labels stand in for the beliefs about them.
enum class Others : uint8_t { kInferred, kKnown };

// Sets scene.fellows.
void relate(const RegionModel& model, SceneState& scene, Job& job);

// The beliefs about each region's fellows, summed under each relation.
struct ContextSums {
  // For each relation, regions x labels.
  std::vector<Matrix> by_relation;
};
ContextSums sum_context(const SceneState& scene, Others others);

NetworkInputs context_inputs(const SceneState& scene, const ContextSums& sums, Others others);

// `round` counts from zero, and seeds the sampling.
Terms context_terms(const RegionModel& model, const Stage& stage, const SceneState& scene,
                    Others others, int round, Job& job);

// A belief counts through its ratio to the prior, since the topics bring a prior of their own.
Tokens uncertain_tokens(const RegionModel& model, const TopicModel& topics, const Matrix& beliefs);

}  // namespace scene::vsim
