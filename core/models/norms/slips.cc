#include "core/models/norms/slips.h"

#include <map>

namespace scene::vsim {
namespace {

// A label's anchors are this share of the rows in which it leads, the surest first. The model
// seldom errs there, so another given label is the annotator's doing and not its own confusion.
constexpr double kAnchorShare = 0.3;
constexpr float kLeastAnchor = 0.5F;
// Its own confusions grow as it gets less sure, and slips do not. So this part of what the next
// rows have more of is taken off.
constexpr double kConfusedOfExcess = 0.27;
// One slip is no habit, and a few anchors show little.
constexpr double kForgiven = 1;
constexpr double kCleanAnchors = 10;

struct Anchors {
  double count = 0;
  // By the given label.
  std::map<int, double> slips;

  double slips_to(int label) const { return slips.contains(label) ? slips.at(label) : 0; }
};

// `rows` are those that the label leads: its probability, and the given label.
Anchors anchors_of(int label, std::vector<std::pair<float, int>> rows) {
  std::ranges::stable_sort(rows, std::greater(), &std::pair<float, int>::first);
  auto count = static_cast<size_t>(kAnchorShare * static_cast<double>(rows.size()));
  while (count > 0 && rows[count - 1].first < kLeastAnchor) --count;
  std::map<int, std::array<double, 2>> found;
  for (size_t row = 0; row < 2 * count; ++row) ++found[rows[row].second][row / count];
  found.erase(label);
  Anchors anchors{static_cast<double>(count), {}};
  for (const auto& [other, in_parts] : found) {
    const auto [first, next] = in_parts;
    const double slips = std::min(first - kConfusedOfExcess * (next - first), (first + next) / 2);
    if (slips > 0) anchors.slips[other] = slips;
  }
  return anchors;
}

}  // namespace

std::vector<Slip> find_slips(const Matrix& probabilities, std::span<const int> given,
                             const Row& counts, Job& job) {
  std::vector<std::vector<std::pair<float, int>>> led(counts.size());
  for (Index row = 0; row < probabilities.rows(); ++row) {
    Index best = 0;
    const float probability = probabilities.row(row).maxCoeff(&best);
    if (best < counts.size()) led[best].emplace_back(probability, given[row]);
  }
  std::vector<Anchors> anchors(led.size());
  job.for_each(led.size(), [&](size_t label) {
    anchors[label] = anchors_of(static_cast<int>(label), std::move(led[label]));
  });
  std::map<std::pair<int, int>, double> rates;
  const auto rate_of = [](double slips, double count) {
    return std::max(0.0, slips - kForgiven) / (count + kCleanAnchors);
  };
  const auto set_rate = [&](int truth, int other) {
    // Labels are mostly confused both ways, so half the estimate pools the two. But a rare label
    // cannot have taken in a share of a far commoner one.
    const Anchors& own = anchors[truth];
    const Anchors& back = anchors[other];
    rates[{other, truth}] =
        (rate_of(own.slips_to(other), own.count) +
         rate_of(own.slips_to(other) + back.slips_to(truth), own.count + back.count) *
             std::min(1.0F, 3 * counts(other) / counts(truth))) /
        2;
  };
  for (int label = 0; label < counts.size(); ++label) {
    for (const auto& [other, slips] : anchors[label].slips) {
      set_rate(label, other);
      set_rate(other, label);
    }
  }
  std::vector<Slip> slips;
  for (const auto& [pair, rate] : rates) {
    if (rate > 0) slips.push_back({pair.first, pair.second, static_cast<float>(rate)});
  }
  return slips;
}

}  // namespace scene::vsim
