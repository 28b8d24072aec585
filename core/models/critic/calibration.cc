#include "core/models/critic/calibration.h"

#include "core/learning/logistic.h"

namespace scene::critic {
namespace {

constexpr Index kBins = 96;
constexpr double kReach = 12;
using Bins = Eigen::Array<double, kBins, 1>;

// The priors: of the log of the rate, and of the slope. They matter only in a small corpus.
constexpr double kUsualRate = 0.01;
constexpr double kRateSpread = 1;
constexpr double kSlopeSpread = 0.3;

Bins histogram(std::span<const float> log_odds) {
  Bins counts = Bins::Zero();
  for (const double value : log_odds)
    ++counts(std::lround((std::clamp(value / kReach, -1.0, 1.0) + 1) / 2 * (kBins - 1)));
  return counts;
}

}  // namespace

float Calibration::probability(double log_odds) const {
  return static_cast<float>(sigmoid(slope * log_odds + shift));
}

// A fault's density is exp(slope * s + shift) times a sound case's, and the given cases are a
// mixture of the two. That says, for each bin, what share of its cases should be planted ones.
Calibration calibrate(std::span<const float> planted, std::span<const float> given) {
  constexpr float kNever = -30;
  if (planted.empty() || given.empty()) return {0, kNever, 0};
  const Bins of_planted = histogram(planted);
  const Bins of_given = histogram(given);
  const double balance = of_planted.sum() / of_given.sum();
  const Bins middles = Bins::LinSpaced(-kReach, kReach) - std::log(balance);
  Calibration best;
  double least_loss = std::numeric_limits<double>::max();
  for (const double slope : Eigen::ArrayXd::LinSpaced(19, 0.7, 2.5)) {
    for (const double shift : Eigen::ArrayXd::LinSpaced(81, -5, 3)) {
      const Bins ratios = (slope * middles + shift).exp();
      for (const double log_rate : Eigen::ArrayXd::LinSpaced(41, -8.5, -0.5)) {
        const double rate = std::exp(log_rate);
        const Bins odds = balance * ratios / (rate * ratios + 1 - rate);
        const double loss =
            ((of_planted + of_given) * (1 + odds).log() - of_planted * odds.log()).sum() +
            std::pow((log_rate - std::log(kUsualRate)) / kRateSpread, 2) / 2 +
            std::pow((slope - 1) / kSlopeSpread, 2) / 2;
        if (loss >= least_loss) continue;
        least_loss = loss;
        best = {static_cast<float>(slope),
                static_cast<float>(shift - slope * std::log(balance) + log_odds(rate, 0)),
                static_cast<float>(rate)};
      }
    }
  }
  return best;
}

}  // namespace scene::critic
