#pragma once

#include "core/models/presence/presence.h"

// Given an image's labels S, which label was taken away from them, if any? It is learnt by taking
// each label away in turn, so P(l) / P(none) estimates how much commoner S with l is than S alone.
namespace scene::vsim {

// A row for each of the labels in `taken`, with that one removed from the counts; the number of
// labels stands for none.
Matrix completion_inputs(const Presence& presence, const LabelledImage& image,
                         std::span<const int> taken);

// Its classes are the labels, and then none.
FoldedNetwork learn_completion(const Presence& presence, std::span<const LabelledImage> images,
                               int folds, uint64_t seed, Job& job);

}  // namespace scene::vsim
