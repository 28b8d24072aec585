#pragma once

#include "core/corpus/predictions.h"
#include "core/models/regions/context.h"

namespace scene::vsim {

struct Posterior : RegionProbabilities {
  // As in the scene's state.
  int fold = 0;
  Row picture = {};
};

// Features and fold, which is all that finding neighbours needs.
SceneState prepare(const RegionModel& model, const Scene& scene, const SceneContent& content,
                   Job& job);

// Gives what prepare() does, perhaps from a cache.
using StateSource = std::function<SceneState(const Scene&, const SceneContent&)>;

// Posterior::appearance, without the later stages.
Matrix appearance_alone(const RegionModel& model, const Scene& input, const SceneContent& content,
                        Job& job);

// Takes a scene through every stage. With `use_labels`, each region has the image's tags and the
// other regions' labels as context; no other label is read. A model without regions gives its
// prior.
Posterior infer(const RegionModel& model, const Scene& input, const SceneContent& content,
                bool use_labels, Job& job, const StateSource& prepared = {});

}  // namespace scene::vsim
