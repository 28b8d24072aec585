#pragma once

#include "core/vsim/context.h"

namespace scene::vsim {

// Regions x labels.
struct Posterior {
  Matrix joint;
  Matrix appearance;
  Matrix context;
};

// Features and fold, which is all that finding neighbours needs.
SceneState prepare(const Model& model, const Scene& scene, const SceneContent& content, Job& job);

// Takes a scene through every stage. `labels` has, for each region, the label that the others may
// use as context, or -1. No other label is read.
Posterior infer(const Model& model, const Scene& input, const SceneContent& content,
                const std::vector<int>& labels, Job& job);

}  // namespace scene::vsim
