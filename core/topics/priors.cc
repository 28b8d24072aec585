#include "core/topics/priors.h"

#include <algorithm>
#include <cmath>

namespace scene {
namespace {

// A component at zero could never come back, and a total near zero or infinity freezes the sampler.
constexpr double kLeastComponent = 1e-4;
constexpr double kLeastTotal = 0.1;
constexpr double kGreatestTotal = 1e3;
constexpr int kFixedPointSteps = 5;

// histogram[n] is how many counts were n + 1.
using Histogram = std::vector<int>;

void tally(Histogram& histogram, int count) {
  if (std::ssize(histogram) < count) histogram.resize(count);
  if (count > 0) ++histogram[count - 1];
}

// The sum of digamma(count + prior) - digamma(prior) over the counts.
double digamma_rise(const Histogram& histogram, double prior) {
  double rise = 0;
  double sum = 0;
  for (size_t n = 0; n < histogram.size(); ++n) {
    rise += 1 / (prior + static_cast<double>(n));
    sum += histogram[n] * rise;
  }
  return sum;
}

int length_of(const Document& document) {
  int length = 0;
  for (const TermCount& entry : document) length += entry.count;
  return length;
}

Row bounded(const Eigen::ArrayXd& prior) {
  const double total = prior.sum();
  const double scale = std::clamp(total, kLeastTotal, kGreatestTotal) / total;
  return (prior * scale).max(kLeastComponent).cast<float>().transpose();
}

}  // namespace

Row fixed_point_prior(const std::vector<Document>& counts, Row prior) {
  Histogram lengths;
  std::vector<Histogram> components(prior.size());
  for (const Document& document : counts) {
    tally(lengths, length_of(document));
    for (const TermCount& entry : document) tally(components[entry.term], entry.count);
  }
  for (int step = 0; step < kFixedPointSteps && !lengths.empty(); ++step) {
    Eigen::ArrayXd next = prior.transpose().cast<double>();
    const double overall = digamma_rise(lengths, next.sum());
    for (Index k = 0; k < next.size(); ++k)
      next(k) *= digamma_rise(components[k], next(k)) / overall;
    prior = bounded(next);
  }
  return prior;
}

Row moment_matched_prior(const std::vector<Document>& counts, Row prior) {
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(prior.size());
  Eigen::ArrayXd square = mean;
  int draws = 0;
  for (const Document& document : counts) {
    const double length = length_of(document);
    draws += length > 0 ? 1 : 0;
    for (const TermCount& entry : document) {
      mean(entry.term) += entry.count / length;
      square(entry.term) += std::pow(entry.count / length, 2);
    }
  }
  if (draws == 0) return prior;
  mean /= draws;
  const Eigen::ArrayXd variance = square / draws - mean.square();
  // The printed formula divides by variances that are often zero. Those components are skipped.
  double log_total = 0;
  int usable = 0;
  for (Index k = 0; k < mean.size(); ++k) {
    const double total = variance(k) > 1e-12 ? mean(k) * (1 - mean(k)) / variance(k) - 1 : 0;
    if (total < 1e-9) continue;
    log_total += std::log(total);
    ++usable;
  }
  return bounded(mean * (usable > 0 ? std::exp(log_total / usable) : prior.sum()));
}

}  // namespace scene
