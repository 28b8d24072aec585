#pragma once

#include <array>

#include "core/base/options.h"
#include "core/models/counts/count_matrix.h"
#include "core/models/counts/sparse_rows.h"
#include "core/topics/training.h"

// Topic models of any count matrix.
namespace scene::counts {

enum Kind : uint8_t { kLda, kPam, kAuthorTopic };
constexpr std::array<const char*, 3> kKindNames{"lda", "pam", "author_topic"};

enum Method : uint8_t { kAuto, kVariational, kOnline, kGibbs };
constexpr std::array<const char*, 4> kMethodNames{"auto", "variational", "online", "gibbs"};

struct Settings {
  Kind kind = kLda;
  Method method = kAuto;
  int32_t topics = 50;
  int32_t super_topics = 1;
  int32_t iterations = 1000;
  double tolerance = 0.003;
  // Zero for one that is learnt.
  double topic_prior = 0;
  double term_prior = 0;
  uint64_t seed = 0;

  static Settings from(Kind kind, Options& options);

  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("method", self.method);
    field("topics", self.topics);
    field("super_topics", self.super_topics);
    field("iterations", self.iterations);
    field("tolerance", self.tolerance);
    field("topic_prior", self.topic_prior);
    field("term_prior", self.term_prior);
    field("seed", self.seed);
  }
};

// Where counts come from.
struct Source {
  enum Type : uint8_t { kLabels, kMatrix, kTable };

  Type type = kLabels;
  std::string name = {};

  static void fields(auto& self, auto&& field) {
    field("type", self.type);
    field("name", self.name);
  }
};

struct Model {
  static constexpr const char* kKind = "counts";

  Settings settings;
  // That of training, which later calls read unless they name another.
  Source source;
  Method method = kAuto;
  int64_t documents = 0;
  double tokens = 0;
  Convergence convergence;
  // As in TopicModel.
  Row super_prior;
  Matrix topic_prior;
  float term_prior = 0;
  Names terms;
  SparseRows term_topics;
  Names authors;
  SparseRows author_topics;

  // Derived: for each topic, what turns a term's count and prior into its probability.
  Row scales;

  Index topics() const { return topic_prior.cols(); }
  // P(term | topic): of every term for one topic, and of a document's terms for every topic.
  Row weights_of(Index topic) const;
  TopicRows likelihood_of(const Document& document) const;
  // Super-topics x topics: P(the path of one more token). An empty document has the prior's.
  Matrix mixture_of(const Document& document, const TopicRows& likelihood) const;
  Row mixture_of_author(Index author) const;

  static void fields(auto& self, auto&& field) {
    field("settings", self.settings);
    field("source", self.source);
    field("method", self.method);
    field("documents", self.documents);
    field("tokens", self.tokens);
    field("convergence", self.convergence);
    field("super_prior", self.super_prior);
    field("topic_prior", self.topic_prior);
    field("term_prior", self.term_prior);
    field("terms", self.terms);
    field("term_topics", self.term_topics);
    field("authors", self.authors);
    field("author_topics", self.author_topics);
  }
  void restore();
};

// The options, sizes, priors and convergence, as JSON.
std::string describe(const Model& model);

}  // namespace scene::counts
