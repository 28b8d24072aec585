#include "core/topics/fold_in.h"

#include "core/kernels/elementwise.h"
#include "core/topics/path_counts.h"

namespace scene {
namespace {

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
    tokens.counts(group) = document[group].count;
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

void settle(kernels::Run run, int sweeps, std::span<float> masses) {
  constexpr float kSettled = 0.06F;
  constexpr float kStride = 1.6F;
  const Eigen::Map<Row> counts(run.document, static_cast<Index>(run.width));

  Row before;
  bool last = false;
  for (int sweep = 0; !last; ++sweep) {
    last = sweep + 1 >= sweeps ||
           (sweep > 0 && (counts - before).lpNorm<1>() <= kSettled * counts.sum());
    run.stride = sweep == 0 || last ? 1 : kStride;
    before = counts;
    kernels::infer_shares(run, masses.data());
  }
}

Row fold_in_flat(const Row& prior, const TopicRows& likelihood, Document document, int sweeps) {
  enum : uint8_t { kCounts, kPrior, kScale, kScratch, kRows = kScratch + 2 };
  const TopicRows work(kRows, prior.size());
  work.row(kPrior) = prior;
  work.row(kScale).setOnes();
  for (int32_t pair = 0; pair < std::ssize(document); ++pair) document[pair].term = pair;
  const ShareRows shares(std::ssize(document), prior.size());
  std::vector<float> masses(document.size());
  settle({document, shares.data(), work.data(kCounts), work.data(kPrior), likelihood.data(), 0,
          work.data(kScale), work.width(), work.data(kScratch)},
         sweeps, masses);
  const Row weights = work.row(kCounts).cwiseMax(0.0F) + prior;
  return weights / weights.sum();
}

Row fold_in_by_gibbs(const TopicModel& model, const Document& document, int sweeps,
                     Random& random) {
  PathCounts counts(model);
  std::vector<Path> paths;
  Row sum = Row::Zero(model.topics());
  const TopicRows likelihood(1, model.topics());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    size_t token = 0;
    for (const auto [term, count] : document) {
      likelihood.row() = model.term_given_topic.row(term);
      for (int copy = 0; copy < static_cast<int>(count); ++copy, ++token) {
        if (sweep == 0) {
          paths.emplace_back();
        } else {
          counts.remove(paths[token]);
        }
        paths[token] = counts.draw(likelihood.padded(), random);
        counts.add(paths[token]);
      }
    }
    if (sweep >= sweeps / 2) sum += counts.topic_weights() / counts.topic_weights().sum();
  }
  return sum / sum.sum();
}

Matrix impute_and_leave_out(const TopicModel& model, const Matrix& beliefs, int samples,
                            Random& random, Job& job) {
  constexpr int kBurnIn = 10;
  const TopicRows ones = TopicRows::of(Row::Ones(beliefs.cols()));
  const TopicRows padded = TopicRows::of(beliefs);
  const TopicRows likelihood(1, model.topics());
  PathCounts counts(model);
  std::vector<Path> paths(beliefs.rows());
  Matrix sums = Matrix::Zero(beliefs.rows(), model.topics());
  for (int sample = -kBurnIn; sample < samples; ++sample) {
    for (Index token = 0; token < beliefs.rows(); ++token) {
      if (sample > -kBurnIn) counts.remove(paths[token]);
      if (sample >= 0)
        sums.row(token) += counts.topic_weights() * (1 / counts.topic_weights().sum());
      const auto term = static_cast<Index>(
          kernels::draw_from_product(padded.padded(token), ones.padded(), random.uniform()));
      likelihood.row() = model.term_given_topic.row(term);
      paths[token] = counts.draw(likelihood.padded(), random);
      counts.add(paths[token]);
    }
    if (sample % 16 == 0) job.checkpoint();
  }
  return sums.cwiseMax(0.0F) / samples;
}

}  // namespace scene
