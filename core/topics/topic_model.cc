#include "core/topics/topic_model.h"

#include <algorithm>

#include "core/archive/archive.h"

namespace scene {

Document count_terms(std::vector<int32_t> terms) {
  std::ranges::sort(terms);
  Document document;
  for (const int32_t term : terms) {
    if (document.empty() || document.back().term != term) document.push_back({term, 0});
    ++document.back().count;
  }
  return document;
}

double length_of(const Document& document) {
  double length = 0;
  for (const TermCount& entry : document) length += entry.count;
  return length;
}

void TopicModel::restore() const {
  require_intact(topic_prior.size() > 0 && terms() > 0 && term_given_topic.cols() == topics() &&
                     super_prior.size() == super_topics() && topic_prior.minCoeff() > 0 &&
                     super_prior.minCoeff() > 0 && term_given_topic.minCoeff() > 0,
                 "a topic model");
}

Matrix smoothed_topics(const Matrix& counts, float term_prior) {
  const Matrix smoothed = counts.array().max(0) + term_prior;
  return smoothed.array().rowwise() / smoothed.colwise().sum().array();
}

}  // namespace scene
