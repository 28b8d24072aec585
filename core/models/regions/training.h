#pragma once

#include "core/models/vsim/training_set.h"

namespace scene::vsim {

// Learns the stages that label regions, after the scenes' topics. It leaves in each state the
// beliefs for which no label was read, and returns each scene's probabilities with use_labels.
std::vector<Matrix> learn_regions(std::span<const Scene> scenes, std::span<SceneState> states,
                                  Model& model, Job& job);

// The labelled regions of the first scenes: their rows of some probabilities, and their labels.
struct LabelledRows {
  Matrix rows;
  std::vector<int> labels;
};
LabelledRows sample_labelled(std::span<const SceneState> states,
                             const std::function<const Matrix&(size_t)>& probabilities_of);

}  // namespace scene::vsim
