#pragma once

#include <span>

#include "core/base/job.h"
#include "core/topics/topic_model.h"

namespace scene {

enum class PriorLearning : uint8_t {
  kNone,
  // Minka's fixed point, for both levels.
  kFixedPoint,
  // Moment matching for the topics; the super-topics' prior stays.
  kMoments,
};

struct TopicRecipe {
  Index terms = 0;
  Index topics = 0;
  Index super_topics = 1;
  // Passes over the documents. Each is one step of the job's progress.
  int iterations = 0;
  // Where the symmetric priors start.
  float super_prior = 1;
  float topic_prior = 0.1F;
  float term_prior = 0.01F;
  PriorLearning learning = PriorLearning::kNone;
  uint64_t seed = 0;

  // The starting priors, without topics.
  TopicModel untrained() const {
    return {.term_given_topic = {},
            .super_prior = Row::Constant(super_topics, super_prior),
            .topic_prior = Matrix::Constant(super_topics, topics, topic_prior)};
  }
};

struct TrainedTopics {
  TopicModel model;
  // Documents x topics: how many of a document's tokens each topic has.
  Matrix document_topics;
};

// Collapsed Gibbs sampling. The result is that of the last sample.
TrainedTopics train_by_gibbs(std::span<const Document> documents, const TopicRecipe& recipe,
                             Job& job);

// LDA by collapsed variational Bayes (CVB0) over distinct (document, term) pairs, so its time does
// not grow with the counts. It takes one super-topic, and keeps the priors as they start.
TrainedTopics train_by_expectations(std::span<const Document> documents, const TopicRecipe& recipe,
                                    Job& job);

}  // namespace scene
