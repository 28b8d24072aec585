#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "core/base/job.h"
#include "core/base/matrix.h"

namespace scene::audit {

// Two labels that a model recognises together, and often takes for each other.
struct Lookalike {
  int32_t first = 0;
  int32_t second = 0;
  // The log odds, from the model alone, that they are one thing.
  float same = 0;

  static auto fields(auto& self) { return std::tie(self.first, self.second, self.same); }
};

// From out-of-fold probabilities for which no label was read, and the labels that were given.
std::vector<Lookalike> find_lookalikes(const Matrix& probabilities, std::span<const int> given,
                                       const Row& prior, Job& job);

}  // namespace scene::audit
