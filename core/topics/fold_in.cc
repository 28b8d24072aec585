#include "core/topics/fold_in.h"

#include "core/kernels/elementwise.h"
#include "core/topics/path_counts.h"

namespace scene {
namespace {

void add_normalised(std::span<const float> weights, std::span<float> sum) {
  const float total = Eigen::Map<const Row>(weights.data(), std::ssize(weights)).sum();
  kernels::add_scaled(1 / total, weights, sum);
}

// Turns counts of paths into P(the next path), up to a factor.
void predict_paths(const TopicModel& model, const Row& prior_totals, Matrix& counts) {
  for (Index s = 0; s < counts.rows(); ++s) {
    const float tokens = counts.row(s).sum();
    const float scale = (tokens + model.super_prior(s)) / (tokens + prior_totals(s));
    counts.row(s) = (counts.row(s) + model.topic_prior.row(s)) * scale;
  }
}

}  // namespace

Tokens tokens_of(const TopicModel& model, const Document& document) {
  Tokens tokens{Matrix(document.size(), model.topics()), Row(document.size())};
  for (Index group = 0; group < tokens.counts.size(); ++group) {
    tokens.likelihood.row(group) = model.term_given_topic.row(document[group].term);
    tokens.counts(group) = static_cast<float>(document[group].count);
  }
  return tokens;
}

Mixture fold_in(const TopicModel& model, const Tokens& tokens, int sweeps) {
  const Index groups = tokens.counts.size();
  const Index supers = model.super_topics();
  const Row prior_totals = model.topic_prior.rowwise().sum().transpose();
  // For each group, P(path) of one of its tokens.
  Matrix shares = Matrix::Zero(groups * supers, model.topics());
  Matrix counts = Matrix::Zero(supers, model.topics());
  Matrix next;
  Mixture mixture{.paths = {}, .left_out = Matrix::Zero(groups, model.topics())};
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Index group = 0; group < groups; ++group) {
      auto share = shares.middleRows(group * supers, supers);
      next = (counts - share).cwiseMax(0.0F);
      predict_paths(model, prior_totals, next);
      if (sweep + 1 == sweeps) mixture.left_out.row(group) = next.colwise().sum() / next.sum();
      next.array().rowwise() *= tokens.likelihood.row(group).array();
      kernels::add_scaled(-tokens.counts(group), cells(share), cells(counts));
      share = next * (1 / next.sum());
      kernels::add_scaled(tokens.counts(group), cells(share), cells(counts));
    }
  }
  mixture.paths = counts.cwiseMax(0.0F);
  predict_paths(model, prior_totals, mixture.paths);
  mixture.paths /= mixture.paths.sum();
  return mixture;
}

Row fold_in_by_gibbs(const TopicModel& model, const Document& document, int sweeps,
                     Random& random) {
  PathCounts counts(model);
  std::vector<Path> paths;
  Row sum = Row::Zero(model.topics());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    size_t token = 0;
    for (const auto [term, count] : document) {
      for (int copy = 0; copy < count; ++copy, ++token) {
        if (sweep == 0) {
          paths.emplace_back();
        } else {
          counts.remove(paths[token]);
        }
        paths[token] = counts.draw(row_cells(model.term_given_topic, term), random);
        counts.add(paths[token]);
      }
    }
    if (sweep >= sweeps / 2) add_normalised(counts.topic_weights(), cells(sum));
  }
  return sum / sum.sum();
}

Matrix impute_and_leave_out(const TopicModel& model, const Matrix& beliefs, int samples,
                            Random& random, Job& job) {
  constexpr int kBurnIn = 10;
  const Row ones = Row::Ones(beliefs.cols());
  PathCounts counts(model);
  std::vector<Path> paths(beliefs.rows());
  Matrix sums = Matrix::Zero(beliefs.rows(), model.topics());
  for (int sample = -kBurnIn; sample < samples; ++sample) {
    for (Index token = 0; token < beliefs.rows(); ++token) {
      if (sample > -kBurnIn) counts.remove(paths[token]);
      if (sample >= 0) add_normalised(counts.topic_weights(), row_cells(sums, token));
      const auto term = static_cast<Index>(
          kernels::draw_from_product(row_cells(beliefs, token), cells(ones), random.uniform()));
      paths[token] = counts.draw(row_cells(model.term_given_topic, term), random);
      counts.add(paths[token]);
    }
    if (sample % 16 == 0) job.checkpoint();
  }
  return sums.cwiseMax(0.0F) / samples;
}

}  // namespace scene
