#pragma once

#include <vector>

#include "core/base/job.h"
#include "core/topics/topic_model.h"
#include "core/topics/topic_rows.h"

namespace scene {

// Estimates of a Dirichlet from sparse counts: a Document for each draw, whose terms are the
// Dirichlet's components. Both leave it as it is where the counts say nothing, and keep it
// positive.

// A few steps of Minka's fixed point toward the maximum likelihood.
Row fixed_point_prior(const std::vector<Document>& counts, Row prior);

// The paper's equation 6: the mean and the variance of the draws' proportions.
Row moment_matched_prior(const std::vector<Document>& counts, Row prior);

// Whether counts are a sample's, or the expectations of counts.
enum class Counted : uint8_t { kSampled, kExpected };

// One step of the same, from expected counts with a row a draw.
Row fixed_point_prior_of_rows(const TopicRows& counts, const Row& prior, Job& job);
// One step for the topics' symmetric Dirichlet, from terms x topics counts and their column sums.
float fixed_point_term_prior(const TopicRows& counts, const Row& totals, Counted counted,
                             float prior, Job& job);

}  // namespace scene
