#pragma once

#include <span>

#include "core/base/job.h"
#include "core/topics/topic_model.h"
#include "core/topics/topic_rows.h"

// Three ways to train a topic model. None gives a result that depends on the thread count.
namespace scene {

enum class PriorLearning : uint8_t {
  kNone,
  // A fixed point toward the maximum likelihood, for both levels.
  kFixedPoint,
  // Moment matching for the topics; the super-topics' prior stays. For Gibbs sampling only.
  kMoments,
};

struct TopicRecipe {
  Index terms = 0;
  Index topics = 0;
  Index super_topics = 1;
  // The most sweeps over the documents. Each is one step of the job's progress.
  int iterations = 0;
  // Training ends once a sweep lowers the perplexity by less than this share. Zero runs them all.
  double tolerance = 0;
  // Where the symmetric priors start.
  float super_prior = 1;
  float topic_prior = 0.1F;
  float term_prior = 0.01F;
  PriorLearning learning = PriorLearning::kNone;
  bool learns_term_prior = false;
  // Whether Gibbs sampling returns document_topics.
  bool keeps_documents = false;
  uint64_t seed = 0;

  // The starting priors, without topics.
  TopicModel untrained() const {
    return {.term_given_topic = {},
            .super_prior = Row::Constant(super_topics, super_prior),
            .topic_prior = Matrix::Constant(super_topics, topics, topic_prior)};
  }
};

struct Convergence {
  int32_t iterations = 0;
  bool converged = false;
  // Of the training tokens, each given all others, when it was last measured.
  double perplexity = 0;

  static void fields(auto& self, auto&& field) {
    field("iterations", self.iterations);
    field("converged", self.converged);
    field("perplexity", self.perplexity);
  }
};

struct TrainedTopics {
  // Without topics.
  TopicModel priors;
  float term_prior = 0;
  // How many tokens each topic has of each term, document and author.
  TopicRows term_topics;
  TopicRows document_topics = {};
  TopicRows author_topics = {};
  Convergence convergence = {};

  TopicModel model() const {
    return {smoothed_topics(term_topics.matrix(), term_prior), priors.super_prior,
            priors.topic_prior};
  }
};

// For each document, the numbers of its authors. Each has at least one.
using Authorship = std::span<const std::vector<int32_t>>;

// LDA or, with authors, the author-topic model, by collapsed variational Bayes (CVB0) over distinct
// (document, term) pairs. Its time does not grow with the counts. It holds two bytes for every pair
// and topic.
TrainedTopics train_by_expectations(std::span<const Document> documents, const TopicRecipe& recipe,
                                    Job& job, Authorship authors = {});

// LDA that holds nothing for a pair or a document: CVB0 on a sample, then online updates from all.
TrainedTopics train_online(std::span<const Document> documents, const TopicRecipe& recipe,
                           Job& job);

// LDA or Pachinko allocation by collapsed Gibbs sampling, from random topics or those of `start`.
// The terms' counts are the mean of the last samples. A fraction of a token is rounded at random.
TrainedTopics train_by_gibbs(std::span<const Document> documents, const TopicRecipe& recipe,
                             Job& job, const TrainedTopics* start = nullptr);

}  // namespace scene
