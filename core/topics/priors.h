#pragma once

#include <vector>

#include "core/topics/topic_model.h"

namespace scene {

// Estimates of a Dirichlet from sparse counts: a Document for each draw, whose terms are the
// Dirichlet's components. Both leave it as it is where the counts say nothing, and keep it
// positive.

// A few steps of Minka's fixed point toward the maximum likelihood.
Row fixed_point_prior(const std::vector<Document>& counts, Row prior);

// The paper's equation 6: the mean and the variance of the draws' proportions.
Row moment_matched_prior(const std::vector<Document>& counts, Row prior);

}  // namespace scene
