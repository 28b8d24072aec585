#include "core/models/critic/critic.h"

#include <ranges>

#include "core/learning/logistic.h"

namespace scene::critic {
namespace {

Matrix logits_of_given(const FoldedNetwork& network, const FoldedExamples& cases, size_t given) {
  if (given == 0) return Matrix(0, network.parts.front().classes());
  Matrix logits = network.logits(cases.inputs.topRows(static_cast<Index>(given)), cases.fold);
  require_intact(logits.allFinite(), "its critic's weights overflow");
  return logits;
}

std::vector<Unboxed> unboxed_of(const Critic& critic, const Hearing& hearing) {
  // Below these log odds, thousands look alike for each one that has a box.
  constexpr float kHopeless = -7;
  // A suspect that overlaps a better one is mostly the same object, but in a heap it is the next.
  constexpr double kRepeat = 0.35;
  constexpr float kShareOfOthers = 0.2F;
  const Matrix logits =
      logits_of_given(critic.of_suspects, hearing.suspects, hearing.given_suspects.size());
  const Row odds = log_odds_of(logits, kFound, 2);
  Row scores(odds.size());
  for (Index row = 0; row < scores.size(); ++row) {
    scores(row) = critic.missing.probability(odds(row)) *
                  static_cast<float>(sigmoid(logits(row, kFound) - logits(row, kGrazed)));
  }
  std::vector<Unboxed> found;
  for (const Index row : largest_first(cells(scores), 0)) {
    const Sighting& suspect = hearing.given_suspects[row];
    const auto repeats = [&](const Unboxed& other) {
      return intersection_over_union(other.box, suspect.box) > kRepeat;
    };
    if (odds(row) < kHopeless) continue;
    const float share = std::ranges::any_of(found, repeats) ? kShareOfOthers : 1;
    found.push_back({suspect.box, suspect.label, share * scores(row)});
  }
  return found;
}

}  // namespace

Row log_odds_of(const Matrix& logits, Index first, Index count) {
  const Matrix odds = logits.middleCols(first, count).colwise() - logits.col(kGiven);
  return odds.array().max(-30).min(30).exp().rowwise().sum().log().transpose();
}

Critique Critic::conclude(const Hearing& hearing, size_t objects) const {
  Critique critique{.doubts = std::vector<BoxDoubt>(objects),
                    .unboxed = unboxed_of(*this, hearing)};
  const Matrix logits = logits_of_given(of_boxes, hearing.boxes, hearing.given_boxes.size());
  const Row of_odd = log_odds_of(logits, kMisdrawn, 2);
  const Row of_empty = log_odds_of(logits, kStray, 1);
  for (const auto& [row, given] : std::views::enumerate(hearing.given_boxes)) {
    // A box has one fault at most, so each kind's odds are also against the other.
    const double odd_odds = std::exp(log_odds(odd.probability(of_odd(row)), 1e-7));
    const double empty_odds = std::exp(log_odds(empty.probability(of_empty(row)), 1e-7));
    const bool holds_two = logits(row, kMerged) > logits(row, kMisdrawn);
    critique.doubts[given.object] = {static_cast<float>(odd_odds / (1 + odd_odds + empty_odds)),
                                     static_cast<float>(empty_odds / (1 + odd_odds + empty_odds)),
                                     holds_two, given.better[holds_two ? 1 : 0]};
  }
  return critique;
}

const Critique* Critic::find(uint64_t key) const {
  const auto found = std::ranges::lower_bound(critiques, key, {}, &Critique::key);
  return found != critiques.end() && found->key == key ? &*found : nullptr;
}

void Critic::require_labels(Index labels) const {
  if (!is_trained()) return;
  require_intact(shapes.rows() == labels && shapes.cols() == 4 &&
                     shapes.rightCols(2).minCoeff() > 0 && of_boxes.is_absent_or_has(kBoxClasses) &&
                     !of_suspects.empty() && of_suspects.is_absent_or_has(kSuspectClasses),
                 "its critic");
  for (const Critique& critique : critiques) {
    for (const Unboxed& unboxed : critique.unboxed)
      require_intact(unboxed.label >= 0 && unboxed.label < labels, "a label that it judged");
  }
}

}  // namespace scene::critic
