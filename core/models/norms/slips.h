#pragma once

#include "core/models/norms/noise.h"

namespace scene::vsim {

// From out-of-fold probabilities, the labels that were given, and how often each was.
std::vector<Slip> find_slips(const Matrix& probabilities, std::span<const int> given,
                             const Row& counts, Job& job);

}  // namespace scene::vsim
