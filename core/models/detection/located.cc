#include "core/models/detection/located.h"

#include <ranges>

#include "core/kernels/products.h"
#include "core/learning/logistic.h"
#include "core/topics/fold_in.h"

namespace scene::vsim {
namespace {

using Values = Eigen::RowVector<double, kLocatedTerms.size()>;

// Detections x labels: by Pachinko allocation, what the other detections make likely.
Matrix expected_labels(const TopicModel& topics, std::span<const locator::Detection> detections) {
  constexpr int kSweeps = 4;
  Tokens tokens{Matrix(std::ssize(detections), topics.topics()), Row(detections.size())};
  for (const auto& [row, found] : std::views::enumerate(detections)) {
    tokens.likelihood.row(row) = topics.term_given_topic.row(found.label);
    tokens.counts(row) = std::max(1e-3F, found.score * found.score);
  }
  return product(fold_in(topics, tokens, kSweeps).left_out, topics.term_given_topic.transpose());
}

// The score of the best other object with this label.
double support_for(const locator::Detection& found, int label,
                   std::span<const locator::Detection> detections) {
  const auto other = std::ranges::find_if(detections, [&](const locator::Detection& rival) {
    return rival.label == label && intersection_over_union(rival.box, found.box) < 0.1;
  });
  return other == detections.end() ? 0 : other->score;
}

}  // namespace

Located locate(const RegionModel& model, std::span<const locator::Detection> detections,
               const Row& present, int fold) {
  constexpr size_t kMostLabels = 3;
  constexpr float kLeastShare = 0.1F;
  if (detections.empty()) return {};
  const Matrix expected = expected_labels(model.scene_topics[fold], detections);
  Located located;
  std::vector<Matrix> rows;
  for (const auto& [row, found] : std::views::enumerate(detections)) {
    const Row shares = found.names.head(model.labels.size()) / found.objectness();
    for (const Index label : largest_first(cells(shares), kMostLabels)) {
      if (label != found.label && shares(label) < kLeastShare) break;
      located.proposals.push_back({found.box, found.score, static_cast<int>(label)});
      rows.emplace_back(Values{1, log_odds(found.fit, 1e-3), std::log(found.objectness()),
                               std::log(shares(label) + 1e-4), found.in_place.mean(),
                               std::log(found.box.area()) / 2, std::log(present(label) + 1e-3),
                               std::log(expected(row, label) / model.prior(label) + 1e-2),
                               support_for(found, static_cast<int>(label), detections)}
                            .cast<float>());
    }
  }
  located.terms = stacked(rows);
  return located;
}

MatchedClaims match_located(const Located& located, const locator::Drawn& drawn) {
  MatchedClaims matched{.features = located.terms, .matches = {}};
  std::vector<bool> is_taken(drawn.objects.size());
  for (const Proposal& proposal : located.proposals) {
    const auto [shared, object] = drawn.nearest(proposal.box);
    const bool hits =
        shared >= 0.5 && !is_taken[object] && drawn.objects[object].label == proposal.label;
    if (hits) is_taken[object] = true;
    matched.matches.push_back(hits                              ? Match::kHit
                              : drawn.is_in_crowd(proposal.box) ? Match::kIgnored
                                                                : Match::kMiss);
  }
  return matched;
}

TermWeights fit_scoring(std::span<const MatchedClaims> examples, Job& job) {
  const Row start = Values{0, 1, 0.5, 1, 0, 0, 0, 0, 0}.cast<float>();
  auto [rows, hits] = outcomes_of(examples, -1);
  TermWeights fitted = TermWeights::zeros(2, kLocatedTerms);
  fitted.weights.row(1) = fit_logistic(rows, hits, start, 1, job);
  if (!hits.empty()) rows.rightCols(kSceneTerms).setZero();
  fitted.weights.row(0) = fit_logistic(rows, hits, start, 1, job);
  return fitted;
}

std::vector<Proposal> scored(const Detector& detector, Located located, bool in_context) {
  for (const auto& [row, proposal] : std::views::enumerate(located.proposals)) {
    proposal.score =
        sigmoid(located.terms.row(row).dot(detector.scoring.weights.row(in_context ? 1 : 0)));
    proposal.objectness = std::max(proposal.objectness, proposal.score);
  }
  std::ranges::stable_sort(located.proposals, std::greater(), &Proposal::score);
  return std::move(located.proposals);
}

}  // namespace scene::vsim
