#pragma once

#include "core/corpus/claim_matching.h"
#include "core/models/detection/detector.h"
#include "core/models/regions/inference.h"

// The probability that a detection is a true object with its claimed label. Nothing here reads a
// true box or a given label.
namespace scene::vsim {

// A row for each claim of each region, in order.
Matrix claim_features(const RegionModel& model, const Scene& detections,
                      const Posterior& posterior);

// The scene's own claims, with probabilities in place of their scores.
std::vector<BoxClaim> rescore(const Detector& detector, const Scene& detections,
                              const Matrix& features, int fold);
std::vector<BoxClaim> rescore(const RegionModel& model, const Detector& detector,
                              const Scene& detections, const Posterior& posterior);

struct MatchedClaims {
  int fold = 0;
  Matrix features;
  std::vector<Match> matches;
};

// The claims that count, outside one fold: their features, and whether each is a hit.
std::pair<Matrix, std::vector<uint8_t>> outcomes_of(std::span<const MatchedClaims> examples,
                                                    int held_out);

// The rows of Detector::rescoring. Without examples, they move a score a little toward the scene.
TermWeights fit_rescoring(std::span<const MatchedClaims> examples, int folds, Job& job);

}  // namespace scene::vsim
