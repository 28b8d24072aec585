#pragma once

#include "core/models/vsim/model.h"

namespace scene::report {

// The model's numbers for the labels that the scene is given.
std::vector<int> known_labels(const vsim::Model& model, const Scene& scene);

// The main labels of the topic that explains most of those, such as "chair, table". Empty if the
// model knows none of them.
std::string name_of_scene(const vsim::Model& model, const Scene& scene);

}  // namespace scene::report
