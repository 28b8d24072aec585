#include "core/models/norms/lookalikes.h"

#include <cmath>
#include <set>

#include "core/learning/ranking.h"

namespace scene::vsim {
namespace {

constexpr size_t kFewestExamples = 15;
// Of a label's probability, the share that it and its partner must get between them.
constexpr float kLeastRecognition = 0.3F;

// Two names for one thing cannot be told apart, so their AUC is one half but for chance.
double log_odds_of_same(double auc, double first_count, double second_count) {
  const double variance = (1 / first_count + 1 / second_count) / 12 + 0.02 * 0.02;
  const double excess = std::max(0.0, auc - 0.5);
  constexpr double kPriorOverDensity = 0.15;
  return std::log(kPriorOverDensity / std::sqrt(variance)) - excess * excess / variance / 2;
}

}  // namespace

std::vector<Lookalike> find_lookalikes(const Matrix& probabilities, std::span<const int> given,
                                       const Row& prior, Job& job) {
  std::vector<std::vector<Index>> rows_of(prior.size());
  for (Index row = 0; row < probabilities.rows(); ++row) rows_of[given[row]].push_back(row);
  std::vector<Row> means(prior.size());
  for (size_t label = 0; label < means.size(); ++label) {
    if (rows_of[label].size() >= kFewestExamples)
      means[label] = probabilities(rows_of[label], Eigen::all).colwise().mean();
  }
  std::vector<Lookalike> found;
  for (int first = 0; first < prior.size(); ++first) {
    for (int second = 0; second < first && means[first].size() > 0; ++second) {
      if (means[second].size() == 0) continue;
      const float chance = prior(first) + prior(second);
      const auto recognised = [&](int own, int other) {
        const float both = means[own](own) + means[own](other);
        // Each must go to the other in about their proportion.
        return both - chance > kLeastRecognition * (1 - chance) + 0.05F &&
               means[own](other) > both * prior(other) / chance / 2;
      };
      if (!recognised(first, second) || !recognised(second, first)) continue;
      Ranking ranking;
      for (const int label : {first, second}) {
        for (const Index row : rows_of[label])
          ranking.add(double{probabilities(row, first)} / probabilities(row, second),
                      label == first);
      }
      found.push_back({first, second,
                       static_cast<float>(log_odds_of_same(
                           roc_auc(std::move(ranking)), static_cast<double>(rows_of[first].size()),
                           static_cast<double>(rows_of[second].size())))});
    }
    job.checkpoint();
  }
  // A label with several partners is one of a family that is too fine for the model.
  std::multiset<int> members;
  for (const Lookalike& pair : found) members.insert({pair.first, pair.second});
  for (Lookalike& pair : found)
    pair.same -= static_cast<float>(members.count(pair.first) + members.count(pair.second) - 2);
  return found;
}

}  // namespace scene::vsim
