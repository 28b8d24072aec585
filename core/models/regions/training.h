#pragma once

#include "core/models/regions/model.h"

namespace scene::vsim {

// Learns the stages that label regions, after the scenes' topics. It takes each state through them.
void learn_regions(std::span<const Scene> scenes, std::span<SceneState> states, RegionModel& model,
                   Job& job);

// The labelled regions of the first scenes: their rows of some probabilities, and their labels.
struct LabelledRows {
  Matrix rows;
  std::vector<int> labels;
};

LabelledRows sample_labelled(std::span<const SceneState> states,
                             Matrix SceneState::* probabilities);

}  // namespace scene::vsim
