#include "core/corpus/splitting.h"

#include "core/base/random.h"

namespace scene {
namespace {

// Minimises the sum, over labels and splits, of weight x (the part that it has - its share)^2. The
// images count as one more label.
class Balance {
 public:
  Balance(std::span<const SplitGroup> groups, std::span<const double> shares)
      : splits_(shares.size()), parts_(groups.size()) {
    std::map<std::string, size_t> columns;
    std::vector<double> totals(1);
    for (size_t group = 0; group < groups.size(); ++group) {
      parts_[group].emplace_back(0, groups[group].images);
      for (const auto& [label, count] : groups[group].labels)
        parts_[group].emplace_back(columns.emplace(label, columns.size() + 1).first->second, count);
      totals.resize(columns.size() + 1);
      for (const auto& [column, count] : parts_[group]) totals[column] += count;
    }
    for (auto& parts : parts_) {
      for (auto& [column, part] : parts) part /= totals[column];
    }
    // A label with a handful of uses cannot come near its shares, and must not outweigh the rest.
    constexpr double kUsesForFullWeight = 50;
    for (const double total : totals) {
      weights_.push_back(std::min(1.0, total / kUsesForFullWeight));
      for (const double share : shares) excess_.push_back(-share);
    }
    weights_.front() = 1;
  }

  // Puts the group into the split, or with a sign of -1 takes it out. Returns what the sum gains.
  double add(size_t group, size_t split, double sign) {
    double gain = 0;
    for (const auto& [column, part] : parts_[group]) {
      double& excess = excess_[column * splits_ + split];
      gain += weights_[column] * part * (part + 2 * sign * excess);
      excess += sign * part;
    }
    return gain;
  }

  double move(size_t group, size_t from, size_t to) {
    const double gain = add(group, from, -1);
    return gain + add(group, to, 1);
  }

 private:
  using Part = std::pair<size_t, double>;

  size_t splits_;
  std::vector<std::vector<Part>> parts_;
  std::vector<double> weights_;
  // Labels x splits.
  std::vector<double> excess_;
};

}  // namespace

std::vector<size_t> stratify(std::span<const SplitGroup> groups, std::span<const double> shares,
                             uint64_t seed, Job& job) {
  Balance balance(groups, shares);
  Random random(seed);
  const auto draw_split = [&] {
    size_t split = 0;
    for (double rest = random.uniform(); split + 1 < shares.size() && rest >= shares[split];)
      rest -= shares[split++];
    return split;
  };
  // Starting at random keeps each split a fair sample in all that labels do not show.
  std::vector<size_t> splits(groups.size());
  for (size_t group = 0; group < groups.size(); ++group)
    balance.add(group, splits[group] = draw_split(), 1);
  const size_t trials = groups.empty() ? 0 : 200'000 + 50 * groups.size();
  for (size_t trial = 0; trial < trials; ++trial) {
    // One group goes to another split, and half the time one from there takes its place.
    const size_t group = random.below(groups.size());
    const size_t partner = random.below(groups.size());
    const bool swaps = trial % 2 == 1;
    const size_t from = splits[group];
    const size_t to = swaps ? splits[partner] : random.below(shares.size());
    if (from == to) continue;
    double gain = balance.move(group, from, to);
    if (swaps) gain += balance.move(partner, to, from);
    constexpr double kRoundingError = 1e-13;
    if (gain < -kRoundingError) {
      splits[group] = to;
      if (swaps) splits[partner] = from;
    } else {
      balance.move(group, to, from);
      if (swaps) balance.move(partner, from, to);
    }
    job.checkpoint();
  }
  return splits;
}

}  // namespace scene
