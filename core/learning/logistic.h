#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/job.h"
#include "core/base/matrix.h"

namespace scene {

inline double sigmoid(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

// The probability counts as no nearer to 0 or 1 than `margin`.
inline double log_odds(double probability, double margin) {
  const double bounded = std::clamp(probability, margin, 1 - margin);
  return std::log(bounded / (1 - bounded));
}

// The weights for which sigmoid(row . weights) best predicts each row's outcome, 0 or 1, under a
// normal prior of this precision around `start`. Where the rows say nothing, a weight stays there.
Row fit_logistic(const Matrix& rows, std::span<const uint8_t> outcomes, const Row& start,
                 double precision, Job& job);

}  // namespace scene
