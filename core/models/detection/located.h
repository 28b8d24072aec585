#pragma once

#include "core/models/detection/proposals.h"
#include "core/models/detection/rescoring.h"
#include "core/models/locator/look.h"

// The probability that what the locator finds is an object with a label, given its scene.
namespace scene::vsim {

struct Located {
  // In patches, and without a score. A detection comes once for each of its likely labels.
  std::vector<Proposal> proposals;
  // A row for each, with the columns of kLocatedTerms.
  Matrix terms;
};

// `present` has, for each of the model's labels, the probability that the picture has it.
Located locate(const RegionModel& model, std::span<const locator::Detection> detections,
               const Row& present, int fold);

MatchedClaims match_located(const Located& located, const locator::Drawn& drawn);

// Detector::scoring
TermWeights fit_scoring(std::span<const MatchedClaims> examples, Job& job);

// With their scores, the best first.
std::vector<Proposal> scored(const Detector& detector, Located located, bool in_context);

}  // namespace scene::vsim
