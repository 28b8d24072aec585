#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "core/base/job.h"
#include "core/base/matrix.h"
#include "core/corpus/predictions.h"

namespace scene::vsim {

// From out-of-fold probabilities for which no label was read, and the labels that were given.
std::vector<Lookalike> find_lookalikes(const Matrix& probabilities, std::span<const int> given,
                                       const Row& prior, Job& job);

}  // namespace scene::vsim
