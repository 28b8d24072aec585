#pragma once

#include <cstdint>
#include <vector>

#include "core/corpus/scene.h"

namespace scene {

// Hashes by which a scene is known without its picture: one for each box, and one for the scores of
// the claims about the whole image. No label is in them, and an edit of one box changes only its
// own. Ascending and distinct. Stored models hold marks, so the method cannot change.
std::vector<uint64_t> marks_of(const Scene& scene);

// How many of a scene's marks a model keeps: the lowest, which are a fair sample.
constexpr size_t kKeptMarks = 4;

}  // namespace scene
