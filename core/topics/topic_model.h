#pragma once

#include <cstdint>
#include <vector>

#include "core/base/matrix.h"
#include "core/kernels/expectation.h"

namespace scene {

// Each term comes once.
using Document = std::vector<TermCount>;

// The distinct terms in ascending order, with their counts.
Document count_terms(std::vector<int32_t> terms);

double length_of(const Document& document);

// Pachinko allocation: a token picks a super-topic, then a topic, then a term. LDA is the case of
// one super-topic.
struct TopicModel {
  // Terms x topics: P(term | topic).
  Matrix term_given_topic;
  // The Dirichlet over a document's super-topics.
  Row super_prior;
  // Super-topics x topics: each super-topic's Dirichlet over topics.
  Matrix topic_prior;

  Index terms() const { return term_given_topic.rows(); }
  Index topics() const { return topic_prior.cols(); }
  Index super_topics() const { return topic_prior.rows(); }

  static void fields(auto& self, auto&& field) {
    field("term_given_topic", self.term_given_topic);
    field("super_prior", self.super_prior);
    field("topic_prior", self.topic_prior);
  }
  void restore() const;
};

// P(term | topic) from terms x topics counts, under a symmetric Dirichlet.
Matrix smoothed_topics(const Matrix& counts, float term_prior);

}  // namespace scene
