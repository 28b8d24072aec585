#pragma once

#include "core/models/critic/critic.h"
#include "core/models/locator/training.h"

namespace scene::critic {

// Critic::shapes
Matrix usual_shapes(std::span<const locator::Lesson> lessons, Index labels);

// Planting::faults, so that a small corpus has enough examples and a large one no more.
float faults_to_plant(std::span<const locator::Lesson> lessons);

// Sets the critic's networks and calibrations, unless there is no case to learn from.
void learn_to_criticise(std::span<const Hearing> hearings, int folds, uint64_t seed, Critic& critic,
                        Job& job);

}  // namespace scene::critic
