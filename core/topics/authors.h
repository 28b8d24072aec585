#pragma once

#include "core/topics/training.h"

namespace scene {

// The authors' side of the author-topic model. A token picks one of its document's authors, then a
// topic. Summed over the authors, its weight for a topic has LDA's form, (count + prior) * scale,
// with a prior and a scale for each document; so one kernel trains both models.
class Authors {
 public:
  Authors(Authorship authorship, Index topics);

  // Shares each document's counts out among its authors, and renews its prior and scale.
  void update(const TopicRows& documents, const Row& prior, Job& job);

  const TopicRows& priors() const { return priors_; }
  const TopicRows& scales() const { return scales_; }
  // Authors x topics.
  TopicRows& counts() { return counts_; }

 private:
  void share_out(Index document, const Eigen::Map<Row>& counts, const Row& prior);
  void mix(Index document, const Row& prior);

  Authorship authorship_;
  // For each document, its first row in parts_.
  std::vector<Index> starts_{0};
  // For each author of each document: the share that they have of each topic, and the tokens.
  Matrix shares_;
  Matrix parts_;
  TopicRows counts_;
  Row totals_;
  TopicRows priors_;
  TopicRows scales_;
};

}  // namespace scene
