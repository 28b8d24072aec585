#include "core/models/critic/calibration.h"

#include "core/learning/logistic.h"

namespace scene::critic {
namespace {

constexpr Index kBins = 96;
constexpr double kReach = 12;
using Bins = Eigen::Array<double, kBins, 1>;

// With fewer, the unmatched ones are used too, and taken to be this common.
constexpr size_t kFewestPlanted = 100;
constexpr double kUsualFaults = 0.01;
constexpr double kMostRate = 0.5;
// Of the prior, which matters only in a small corpus.
constexpr double kSlopeSpread = 0.3;

Bins histogram(std::span<const float> log_odds) {
  Bins counts = Bins::Zero();
  for (const double value : log_odds)
    ++counts(std::lround((std::clamp(value / kReach, -1.0, 1.0) + 1) / 2 * (kBins - 1)));
  return counts;
}

// How many of the given cases are faults. They score as the planted ones do, so any share of those
// has the same share of them beside it. Sound cases are there too, but thin out toward the top, and
// the next stretch shows how many they are.
double faults_among(std::span<const float> given, std::vector<float> planted, double usual_share) {
  // The sound cases above a planted one are taken to grow with this power of its rank.
  constexpr double kPower = 2.5;
  // The top, and the end of the next stretch. The corpus may lack the kinds that score highest.
  constexpr std::array<std::pair<double, double>, 4> kStretches{
      {{0.25, 0.5}, {0.5, 0.7}, {0.7, 0.85}, {0.85, 0.93}}};
  if (planted.empty()) return 0;
  std::ranges::sort(planted, std::greater());
  const auto above = [&](double share) {
    const float least = planted[static_cast<size_t>(share * static_cast<double>(planted.size()))];
    return static_cast<double>(
        std::ranges::count_if(given, [=](float value) { return value > least; }));
  };
  // No corpus can show that it has no fault at all.
  double faults = 0.4 * std::max(1.0, above(kStretches.front().first));
  // People skip the hard objects and seldom the clear ones, so real faults thin out toward the top
  // as sound cases do. Up to the usual share, all that outscores the median planted one is a fault.
  faults = std::max(faults,
                    std::min(usual_share * static_cast<double>(planted.size()), above(0.5) / 0.5));
  for (const auto& [top, end] : kStretches) {
    const double growth = std::pow(end / top, kPower);
    const double estimate = (growth * above(top) - above(end)) / (growth * top - end);
    // One odd case proves nothing.
    faults = std::max(faults, std::min(estimate, above(end) / end) - 0.5 / top);
  }
  return faults;
}

}  // namespace

float Calibration::probability(double log_odds) const {
  return static_cast<float>(sigmoid(slope * log_odds + shift));
}

// A fault's density is exp(slope * s + shift) times a sound case's, and the given cases are a
// mixture of the two. That says, for each bin, what share of its cases should be planted ones.
Calibration calibrate(Scores scores) {
  auto& [given, planted, unmatched, usual_share] = scores;
  double faults = faults_among(given, planted, usual_share);
  if (planted.size() < kFewestPlanted) {
    faults += kUsualFaults * static_cast<double>(unmatched.size());
    planted.append_range(unmatched);
  }
  constexpr float kNever = -30;
  if (planted.empty() || given.empty()) return {0, kNever, 0};
  const Bins of_planted = histogram(planted);
  const Bins of_given = histogram(given);
  const double balance = of_planted.sum() / of_given.sum();
  const Bins middles = Bins::LinSpaced(-kReach, kReach) - std::log(balance);
  const double rate = std::min(kMostRate, faults / of_given.sum());
  Calibration best;
  double least_loss = std::numeric_limits<double>::max();
  for (const double slope : Eigen::ArrayXd::LinSpaced(24, 0.7, 3)) {
    for (const double shift : Eigen::ArrayXd::LinSpaced(101, -7, 3)) {
      const Bins ratios = (slope * middles + shift).exp();
      const Bins odds = balance * ratios / (rate * ratios + 1 - rate);
      // The lowest bins hold most cases, but no finding comes from there.
      const double loss = (((of_planted + of_given) * (1 + odds).log() - of_planted * odds.log()) *
                           (middles > 0).cast<double>())
                              .sum() +
                          std::pow((slope - 1) / kSlopeSpread, 2) / 2;
      if (loss >= least_loss) continue;
      least_loss = loss;
      best = {static_cast<float>(slope),
              static_cast<float>(shift - slope * std::log(balance) + log_odds(rate, 0)),
              static_cast<float>(rate)};
    }
  }
  return best;
}

}  // namespace scene::critic
