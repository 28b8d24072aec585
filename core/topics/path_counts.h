#pragma once

#include <span>

#include "core/base/random.h"
#include "core/topics/topic_model.h"
#include "core/topics/topic_rows.h"

namespace scene {

struct Path {
  int32_t super_topic = 0;
  int32_t topic = 0;
};

// One document's counts of paths, kept so that a token is redrawn exactly in O(S + T).
// With c_s = (n_s + a_s) / (n_s + sum over t of a_st), it maintains
// m_t = sum over s of c_s (n_st + a_st), which is proportional to P(next topic = t).
class PathCounts {
 public:
  // Only the model's priors are read.
  explicit PathCounts(const TopicModel& model);

  void add(Path path) { change(path, 1); }
  void remove(Path path) { change(path, -1); }
  // Forgets these paths, which must be all that were added, and with them any rounding error.
  void clear(std::span<const Path> paths);

  auto topic_weights() const { return topic_weights_.row(); }
  // P(the next token), given P(it | topic) as a padded row.
  float probability(std::span<const float> likelihood) const;
  // The next path, given the same up to a factor.
  Path draw(std::span<const float> likelihood, Random& random);

 private:
  void change(Path path, int by);
  void set_count(Path path, int count);

  const TopicModel& model_;
  Row prior_totals_;
  Row super_counts_;
  int32_t last_super_topic_ = 0;
  MatrixOf<int32_t> counts_;
  // n_st + a_st, and its transpose, so that both steps of a draw read adjacent cells.
  TopicRows by_super_topic_;
  TopicRows by_topic_;
  // Each has a second row: the same for an empty document.
  TopicRows scales_;
  TopicRows topic_weights_;
};

// Redraws the super-topic of all tokens of a document that share one, among those that it does not
// use otherwise. Token by token, a document could hardly ever move, and no hierarchy would form.
class Regrouper {
 public:
  explicit Regrouper(const TopicModel& model);

  void regroup(std::span<Path> paths, Random& random);

 private:
  const TopicModel& model_;
  Matrix prior_by_topic_;
  Row totals_;
  TopicRows ones_;
  TopicRows weights_;
  Row seen_;
};

}  // namespace scene
