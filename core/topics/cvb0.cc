#include "core/base/random.h"
#include "core/kernels/elementwise.h"
#include "core/topics/training.h"

namespace scene {

TrainedTopics train_by_expectations(std::span<const Document> documents, const TopicRecipe& recipe,
                                    Job& job) {
  Index pairs = 0;
  for (const Document& document : documents) pairs += std::ssize(document);
  // For each pair, P(topic) of one of its tokens.
  Matrix shares = Matrix::Zero(pairs, recipe.topics);
  Matrix document_counts = Matrix::Zero(std::ssize(documents), recipe.topics);
  Matrix term_counts = Matrix::Zero(recipe.terms, recipe.topics);
  Row topic_counts = Row::Zero(recipe.topics);
  const float term_prior_total = recipe.term_prior * static_cast<float>(recipe.terms);

  Random random(recipe.seed);
  Row next(recipe.topics);
  Row change(recipe.topics);
  for (int iteration = 0; iteration <= recipe.iterations; ++iteration) {
    Index pair = 0;
    for (Index d = 0; d < document_counts.rows(); ++d) {
      for (const auto [term, count] : documents[d]) {
        auto share = shares.row(pair++);
        if (iteration == 0) {
          for (float& weight : next) weight = random.between(0.01F, 1);
        } else {
          next = ((document_counts.row(d) - share).array().max(0) + recipe.topic_prior) *
                 ((term_counts.row(term) - share).array().max(0) + recipe.term_prior) /
                 ((topic_counts - share).array().max(0) + term_prior_total);
        }
        next /= next.sum();
        change = next - share;
        share = next;
        const auto tokens = static_cast<float>(count);
        kernels::add_scaled(tokens, cells(change), row_cells(document_counts, d));
        kernels::add_scaled(tokens, cells(change), row_cells(term_counts, term));
        kernels::add_scaled(tokens, cells(change), cells(topic_counts));
      }
    }
    job.advance(iteration > 0 ? 1 : 0);
  }
  TrainedTopics trained{recipe.untrained(), document_counts.cwiseMax(0.0F)};
  trained.model.term_given_topic = smoothed_topics(term_counts, recipe.term_prior);
  return trained;
}

}  // namespace scene
