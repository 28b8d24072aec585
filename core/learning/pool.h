#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/base/matrix.h"

namespace scene {

// The evidence about some regions.
struct Terms {
  std::vector<std::string> names;
  // For each term, regions x labels: log ratios to the prior, where zero says nothing.
  std::vector<Matrix> values;
  // For each term, the weight that it keeps if training never sees it.
  std::vector<float> starts;
  // Regions x gates. A term's weight is linear in these, so it can depend on a region's size.
  Matrix gates;

  void add(std::string name, Matrix value, float start = 0) {
    starts.push_back(start);
    names.push_back(std::move(name));
    values.push_back(std::move(value));
  }
};

// log P(label) = log prior + the sum over terms of weight * term + a constant.
struct Pool {
  std::vector<std::string> names;
  // Terms x gates.
  Matrix weights;
  int32_t iterations = 0;
  bool converged = false;

  // The weighted sum, regions x labels. Terms are matched by name, as places_of_terms() does.
  Matrix combine(const Terms& terms) const;

  static void fields(auto& self, auto&& field) {
    field("names", self.names);
    field("weights", self.weights);
    field("iterations", self.iterations);
    field("converged", self.converged);
  }
  void restore() const;
};

struct LabelledTerms {
  Terms terms;
  // A label for each region, or -1 to leave the region out.
  std::vector<int> labels;
};

// Maximum likelihood by Newton's method, under a weak normal prior on the weights. The likelihood
// is concave, so there is one answer. There must be an example.
Pool fit_pool(std::span<const LabelledTerms> examples, const Row& log_prior, Job& job);

// Each row of log ratios as probabilities.
Matrix probabilities(Matrix log_ratios, const Row& log_prior);

}  // namespace scene
