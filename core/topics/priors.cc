#include "core/topics/priors.h"

#include <algorithm>
#include <cmath>

#include "core/kernels/elementwise.h"

namespace scene {
namespace {

// A component at zero could never come back, and a total near zero or infinity freezes the sampler.
constexpr double kLeastComponent = 1e-4;
constexpr double kLeastTotal = 0.1;
constexpr double kGreatestTotal = 1e3;
constexpr double kGreatestTermPrior = 10;
constexpr int kFixedPointSteps = 5;

// histogram[n] is how many counts were n + 1.
using Histogram = std::vector<int>;

void tally(Histogram& histogram, double tokens) {
  const auto count = static_cast<int>(tokens);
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

// Adds the expectation of digamma(count + prior) - digamma(prior), to a few percent. An expected
// count is taken as Poisson: there is some with a chance, and then its mean is larger. Put in as it
// is, a fraction of a token would count as a whole one.
void add_rises(const Eigen::Ref<const Row>& counts, const Row& prior, Counted counted, Row& sums) {
  const auto mean = counts.array().max(0);
  const Row if_any = counted == Counted::kExpected ? Row(mean / 2 + (1 + mean.square() / 4).sqrt())
                                                   : Row(mean.max(1));
  Row logs = 1 + (if_any.array() - 1) / (prior.array() + 0.56F);
  kernels::log_in_place(cells(logs));
  sums.array() += mean / if_any.array() * (prior.array().inverse() + logs.array());
}

// The mean rises of some evenly spaced rows, with about `most_cells` cells, and those rows' sums.
std::pair<Row, Row> mean_rises(const TopicRows& counts, const Row& prior, Counted counted,
                               Index most_cells, Job& job) {
  constexpr Index kBlockCells = 50'000;
  const Index step = 1 + counts.rows() * counts.topics() / most_cells;
  const Index block_rows = 1 + kBlockCells / counts.topics();
  Row totals((counts.rows() + step - 1) / step);
  std::vector<Row> blocks((totals.size() + block_rows - 1) / block_rows,
                          Row::Zero(counts.topics()));
  job.for_each_in_blocks(totals.size(), block_rows, [&](Index index) {
    add_rises(counts.row(index * step), prior, counted, blocks[index / block_rows]);
    totals(index) = counts.row(index * step).sum();
  });
  Row mean = Row::Zero(counts.topics());
  for (const Row& block : blocks) mean += block / static_cast<float>(totals.size());
  return {mean, totals};
}

// The sum of the rises of whole counts under one prior.
float summed_rise(const Row& totals, float prior) {
  Row rises = Row::Zero(totals.size());
  add_rises(totals, Row::Constant(totals.size(), prior), Counted::kSampled, rises);
  return rises.sum();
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

Row fixed_point_prior_of_rows(const TopicRows& counts, const Row& prior, Job& job) {
  const auto [rises, totals] = mean_rises(counts, prior, Counted::kExpected, 4'000'000, job);
  const float overall = summed_rise(totals, prior.sum()) / static_cast<float>(totals.size());
  return overall > 0 ? bounded((prior.cwiseProduct(rises) / overall).transpose().cast<double>())
                     : prior;
}

float fixed_point_term_prior(const TopicRows& counts, const Row& totals, Counted counted,
                             float prior, Job& job) {
  const Row rises =
      mean_rises(counts, Row::Constant(counts.topics(), prior), counted, 500'000, job).first;
  const float overall = summed_rise(totals, prior * static_cast<float>(counts.rows()));
  return overall > 0
             ? std::clamp<float>(prior * rises.sum() / overall, kLeastComponent, kGreatestTermPrior)
             : prior;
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
