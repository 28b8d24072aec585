#pragma once

#include "core/evaluation/coco_metrics.h"
#include "core/models/regions/inference.h"

// The probability that a detection is a true object with its claimed label. Nothing here reads a
// true box or a given label.
namespace scene::vsim {

// A row for each claim of each region, in order.
Matrix claim_features(const Model& model, const Scene& detections, const Posterior& posterior);

// The scene's own claims, with probabilities in place of their scores.
std::vector<BoxClaim> rescore(const Model& model, const Scene& detections, const Matrix& features,
                              int fold);
std::vector<BoxClaim> rescore(const Model& model, const Scene& detections,
                              const Posterior& posterior);

struct MatchedClaims {
  int fold = 0;
  Matrix features;
  std::vector<Match> matches;
};

// The rows of Model::rescoring. Without examples, they move a score a little toward the scene.
Matrix fit_rescoring(std::span<const MatchedClaims> examples, int folds, Job& job);

}  // namespace scene::vsim
