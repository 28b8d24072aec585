#include "core/models/detection/rescoring.h"

#include "core/kernels/elementwise.h"
#include "core/learning/logistic.h"

namespace scene::vsim {
namespace {

using Features = Eigen::RowVector<float, kRescoringTerms.size()>;

// The best overlap with a better claim of the same label, and how sure the rest of those are.
std::pair<double, double> rivals_of(const RegionModel& model, const Scene& scene, size_t index) {
  const auto& [box, claim] = scene.box_claims[index];
  double covered = 0;
  double support = 0;
  for (size_t other = 0; other < scene.box_claims.size(); ++other) {
    const BoxClaim& rival = scene.box_claims[other];
    if (other == index || rival.claim.label != claim.label) continue;
    const double shared = intersection_over_union(box, rival.box);
    if (std::pair(rival.claim.score, index) > std::pair(claim.score, other)) {
      covered = std::max(covered, shared);
    }
    if (shared < 0.1)
      support = std::max(support, sigmoid(model.evidence.box_scale.to_log_odds(rival.claim.score)));
  }
  return {covered, support};
}

}  // namespace

Matrix claim_features(const RegionModel& model, const Scene& detections,
                      const Posterior& posterior) {
  Matrix rows(detections.box_claims.size(), Features::SizeAtCompileTime);
  Index row = 0;
  for (Index region = 0; region < std::ssize(detections.regions); ++region) {
    for (const Claim& claim : detections.regions[region].claims) {
      const int label = model.labels.number_of(claim.label);
      const auto ratio = [&](const Matrix& view) {
        return label < 0 ? 0 : std::log(view(region, label) / model.prior(label) + 1e-2F);
      };
      const auto [covered, support] = rivals_of(model, detections, row);
      rows.row(row++) = Features{1,
                                 model.evidence.box_scale.to_log_odds(claim.score),
                                 ratio(posterior.appearance),
                                 ratio(posterior.context),
                                 label < 0 ? 0 : model.log_prior(label) - model.log_prior.mean(),
                                 static_cast<float>(8 * std::max(0.0, covered - 0.2)),
                                 static_cast<float>(2 * support)};
    }
  }
  return rows;
}

std::vector<BoxClaim> rescore(const Detector& detector, const Scene& detections,
                              const Matrix& features, int fold) {
  std::vector<BoxClaim> claims = detections.box_claims;
  for (Index row = 0; row < features.rows(); ++row) {
    claims[row].claim.score = sigmoid(
        kernels::dot(row_cells(features, row), row_cells(detector.rescoring.weights, fold)));
  }
  return claims;
}

std::vector<BoxClaim> rescore(const RegionModel& model, const Detector& detector,
                              const Scene& detections, const Posterior& posterior) {
  return rescore(detector, detections, claim_features(model, detections, posterior),
                 posterior.fold);
}

std::pair<Matrix, std::vector<uint8_t>> outcomes_of(std::span<const MatchedClaims> examples,
                                                    int held_out) {
  std::vector<Matrix> rows;
  std::vector<uint8_t> hits;
  for (const auto& [fold, features, matches] : examples) {
    for (Index row = 0; fold != held_out && row < features.rows(); ++row) {
      if (matches[row] == Match::kIgnored) continue;
      rows.emplace_back(features.row(row));
      hits.push_back(matches[row] == Match::kHit ? 1 : 0);
    }
  }
  return {stacked(rows), std::move(hits)};
}

TermWeights fit_rescoring(std::span<const MatchedClaims> examples, int folds, Job& job) {
  constexpr double kPrecision = 4;
  const Features start{0, 1, 0.15F, 0.15F, 0, 0, 0};
  TermWeights fitted = TermWeights::zeros(folds + 1, kRescoringTerms);
  job.for_each(folds + 1, [&](size_t held_out) {
    const auto [rows, hits] = outcomes_of(examples, static_cast<int>(held_out));
    fitted.weights.row(static_cast<Index>(held_out)) =
        fit_logistic(rows, hits, start, kPrecision, job);
  });
  return fitted;
}

}  // namespace scene::vsim
