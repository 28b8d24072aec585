#pragma once

#include <span>

#include "core/base/job.h"
#include "core/base/random.h"
#include "core/topics/topic_model.h"
#include "core/topics/topic_rows.h"

// Inference for one new document, with the topics held fixed.
namespace scene {

// Groups of like tokens. A token's term may be uncertain, so it is known only by its likelihood.
struct Tokens {
  // Groups x topics: P(what was seen of the token | topic), up to a factor for each group.
  Matrix likelihood;
  Row counts;
};

Tokens tokens_of(const TopicModel& model, const Document& document);

struct Mixture {
  // Super-topics x topics: P(the path of one more token).
  Matrix paths;
  // Groups x topics: P(a token's topic | the other tokens).
  Matrix left_out;

  Row topics() const { return paths.colwise().sum(); }
};

// Collapsed variational inference (CVB0).
Mixture fold_in(const TopicModel& model, const Tokens& tokens, int sweeps);

// The same for LDA, much faster: P(the topic of one more token). `likelihood` has a row for each of
// the document's pairs.
Row fold_in_flat(const Row& prior, const TopicRows& likelihood, Document document, int sweeps);

// Renews a run's shares, with the topics fixed, until its counts hardly move or the sweeps run out.
void settle(kernels::Run run, int sweeps, std::span<float> masses);

// P(the topic of one more token), averaged over the later half of some sweeps of Gibbs sampling.
Row fold_in_by_gibbs(const TopicModel& model, const Document& document, int sweeps, Random& random);

// The imputation step of data augmentation. `beliefs` is tokens x terms. For each sample it draws
// every token's term from its beliefs, and then its path. Returns the average over the samples of
// P(a token's topic | the other tokens' paths), tokens x topics.
Matrix impute_and_leave_out(const TopicModel& model, const Matrix& beliefs, int samples,
                            Random& random, Job& job);

}  // namespace scene
