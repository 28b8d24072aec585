#include "core/models/norms/noise.h"

#include <array>
#include <utility>

#include "core/kernels/elementwise.h"
#include "core/models/norms/slips.h"

namespace scene::vsim {
namespace {

// Labels that were not trained on may be worse than those that were.
constexpr double kLeastRate = 0.002;
constexpr double kGreatestRate = 0.25;

Row sharpened(Row logs, float sharpness) {
  logs *= sharpness;
  kernels::softmax_in_place(cells(logs));
  return logs;
}

Row logs_of(Row probabilities) {
  probabilities = probabilities.cwiseMax(1e-30F);
  kernels::log_in_place(cells(probabilities));
  return probabilities;
}

// The probability of a given label if it is right. With few examples of a label, a true one may be
// unlike them all, and then only its frequency speaks for it.
double if_right(double probability, double count, double share) {
  const double novel = 0.25 / (count + 1);
  return (1 - novel) * probability + novel * share;
}

struct Fit {
  double log_likelihood = 0;
  double uniform = 0.02;
  double by_frequency = 0.02;
};

// Expectation-maximisation of the two rates.
Fit fit_rates(const Eigen::ArrayXd& right, const Eigen::ArrayXd& shares, double labels) {
  constexpr int kSteps = 100;
  // A small corpus cannot show that it is clean.
  constexpr double kAssumedFaults = 2;
  const double least =
      std::min(kGreatestRate, kLeastRate + kAssumedFaults / static_cast<double>(right.size()));
  Fit fit;
  Eigen::ArrayXd total;
  for (int step = 0; step < kSteps; ++step) {
    total = (1 - fit.uniform - fit.by_frequency) * right + fit.uniform / labels +
            fit.by_frequency * shares;
    fit.uniform = std::clamp(fit.uniform / labels * total.inverse().mean(), least, kGreatestRate);
    fit.by_frequency = std::clamp(fit.by_frequency * (shares / total).mean(), least, kGreatestRate);
  }
  fit.log_likelihood = total.log().sum();
  return fit;
}

}  // namespace

LabelOpinion Noise::judge(const Row& probabilities, int given) const {
  LabelOpinion opinion{.given = given};
  Row others = probabilities;
  if (given >= 0) opinion.probability = std::exchange(others(given), 0.0F);
  opinion.suggested = others.maxCoeff(&opinion.suggestion);
  if (opinion.suggestion >= counts.size() || opinion.suggestion == given) opinion.suggestion = -1;
  if (given < 0) return opinion;
  const double count = counts(given);
  const double share = count / counts.sum();
  // Being rare is no proof of being wrong, so only part of a label's examples can be put down to
  // noise.
  const double drawn = std::min(uniform / static_cast<double>(counts.size()) + by_frequency * share,
                                0.8 * share * count / (count + 10));
  const Row truths = sharpened(logs_of(probabilities), sharpness);
  const double truly = truths(given);
  double wrong = drawn * (1 - truly);
  // What is drawn at random is among the slips too.
  for (const Slip& slip : std::ranges::equal_range(slips, given, {}, &Slip::given))
    wrong += std::max(0.0, slip.rate - drawn) * truths(slip.truth);
  opinion.wrong = static_cast<float>(
      wrong / (wrong + (1 - uniform - by_frequency) * if_right(truly, count, share)));
  return opinion;
}

void Noise::restore() const {
  require_intact(sharpness > 0 && sharpness < 10 && std::min(uniform, by_frequency) >= 0 &&
                     uniform + by_frequency < 1 &&
                     (counts.array() >= 1 && counts.array() < 1e10F).all(),
                 "the rates of wrong labels");
  for (const Slip& slip : slips)
    require_intact(slip.truth >= 0 && slip.truth < counts.size(), "the labels that are confused");
}

Noise fit_noise(const Matrix& probabilities, std::span<const int> given, const Labels& labels,
                Job& job) {
  constexpr std::array kSharpness{1.0F, 1.05F, 1.1F, 1.15F, 1.2F, 1.3F, 1.4F, 1.6F};
  const Row counts = labels.count_row();
  if (given.empty()) return {1, kLeastRate, kLeastRate, counts};
  const Eigen::ArrayXd shares = counts(given).transpose().cast<double>() / counts.sum();
  std::vector<Fit> fits(kSharpness.size());
  job.for_each(fits.size(), [&](size_t index) {
    Eigen::ArrayXd right(shares.size());
    for (Index row = 0; row < right.size(); ++row) {
      right(row) =
          if_right(sharpened(logs_of(probabilities.row(row)), kSharpness[index])(given[row]),
                   counts(given[row]), shares(row));
      job.checkpoint();
    }
    fits[index] = fit_rates(right, shares, static_cast<double>(labels.size()));
  });
  const auto best = std::ranges::max_element(fits, {}, &Fit::log_likelihood);
  return {kSharpness[best - fits.begin()], static_cast<float>(best->uniform),
          static_cast<float>(best->by_frequency), counts,
          find_slips(probabilities, given, counts, job)};
}

}  // namespace scene::vsim
