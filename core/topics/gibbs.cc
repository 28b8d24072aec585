#include <algorithm>

#include "core/kernels/elementwise.h"
#include "core/topics/path_counts.h"
#include "core/topics/priors.h"
#include "core/topics/training.h"

namespace scene {
namespace {

constexpr int kBurnIn = 20;
constexpr int kSweepsPerPriorUpdate = 5;

class GibbsSampler {
 public:
  GibbsSampler(std::span<const Document> documents, const TopicRecipe& recipe)
      : recipe_(recipe),
        model_(recipe.untrained()),
        random_(recipe.seed),
        term_counts_(Matrix::Zero(recipe.terms, recipe.topics)),
        topic_counts_(Row::Zero(recipe.topics)),
        inverse_totals_(Row::Constant(recipe.topics, 1 / term_prior_total())) {
    for (const Document& document : documents) {
      // Related topics can only meet under one super-topic if a document starts under one.
      const auto super_topic = static_cast<int32_t>(random_.below(recipe.super_topics));
      for (const TermCount& entry : document) terms_.insert(terms_.end(), entry.count, entry.term);
      while (paths_.size() < terms_.size()) {
        paths_.push_back({super_topic, static_cast<int32_t>(random_.below(recipe.topics))});
        count(paths_.size() - 1, 1);
      }
      starts_.push_back(terms_.size());
    }
  }

  void sweep(Job& job) {
    PathCounts document(model_);
    Row likelihood(recipe_.topics);
    for (size_t d = 0; d < document_count(); ++d) {
      for (const Path path : paths_of(d)) document.add(path);
      for (size_t token = starts_[d]; token < starts_[d + 1]; ++token) {
        document.remove(paths_[token]);
        count(token, -1);
        likelihood = (term_counts_.row(terms_[token]).array() + recipe_.term_prior) *
                     inverse_totals_.array();
        paths_[token] = document.draw(cells(likelihood), random_);
        document.add(paths_[token]);
        count(token, 1);
      }
      document.clear(paths_of(d));
      if (d % 1024 == 0) job.checkpoint();
    }
  }

  // Redraws the super-topic of all tokens of a document that share one, among those that it does
  // not use otherwise. Token by token, a document could hardly ever move, and no hierarchy would
  // form.
  void regroup() {
    const Matrix prior_by_topic = model_.topic_prior.transpose();
    const Row totals = prior_by_topic.colwise().sum();
    const Row ones = Row::Ones(recipe_.super_topics);
    Row weights(recipe_.super_topics);
    Row seen = Row::Zero(recipe_.topics);
    for (size_t d = 0; d < document_count(); ++d) {
      const std::span<Path> paths(paths_.data() + starts_[d], paths_of(d).size());
      if (paths.empty()) continue;
      const int32_t group = paths[random_.below(paths.size())].super_topic;
      weights.setOnes();
      for (const Path path : paths) weights(path.super_topic) = path.super_topic == group ? 1 : 0;
      float members = 0;
      for (const Path path : paths) {
        if (path.super_topic != group) continue;
        weights.array() *= (model_.super_prior.array() + members) / (totals.array() + members) *
                           (prior_by_topic.row(path.topic).array() + seen(path.topic));
        weights *= 1 / weights.sum();
        ++members;
        ++seen(path.topic);
      }
      const auto drawn = static_cast<int32_t>(
          kernels::draw_from_product(cells(weights), cells(ones), random_.uniform()));
      for (Path& path : paths) {
        seen(path.topic) = 0;
        if (path.super_topic == group) path.super_topic = drawn;
      }
    }
  }

  void learn_priors() {
    std::vector<Document> super_counts;
    std::vector<std::vector<Document>> topic_counts(recipe_.super_topics);
    for (size_t d = 0; d < document_count(); ++d) {
      std::vector<int32_t> codes;
      const auto topics = static_cast<int32_t>(recipe_.topics);
      for (const Path path : paths_of(d)) codes.push_back(path.super_topic * topics + path.topic);
      Document& supers = super_counts.emplace_back();
      for (const auto [code, tokens] : count_terms(std::move(codes))) {
        const int32_t super_topic = code / topics;
        if (supers.empty() || supers.back().term != super_topic) {
          supers.push_back({super_topic, 0});
          topic_counts[super_topic].emplace_back();
        }
        supers.back().count += tokens;
        topic_counts[super_topic].back().push_back({code % topics, tokens});
      }
    }
    const bool moments = recipe_.learning == PriorLearning::kMoments;
    if (!moments) model_.super_prior = fixed_point_prior(super_counts, model_.super_prior);
    for (Index s = 0; s < recipe_.super_topics; ++s) {
      model_.topic_prior.row(s) = (moments ? moment_matched_prior : fixed_point_prior)(
          topic_counts[s], model_.topic_prior.row(s));
    }
  }

  TrainedTopics result() const {
    TrainedTopics trained{model_,
                          Matrix::Zero(static_cast<Index>(document_count()), recipe_.topics)};
    trained.model.term_given_topic = smoothed_topics(term_counts_, recipe_.term_prior);
    for (size_t d = 0; d < document_count(); ++d) {
      for (const Path path : paths_of(d))
        ++trained.document_topics(static_cast<Index>(d), path.topic);
    }
    return trained;
  }

 private:
  size_t document_count() const { return starts_.size() - 1; }
  float term_prior_total() const { return recipe_.term_prior * static_cast<float>(recipe_.terms); }
  std::span<const Path> paths_of(size_t document) const {
    return std::span(paths_).subspan(starts_[document], starts_[document + 1] - starts_[document]);
  }

  void count(size_t token, float by) {
    const int32_t topic = paths_[token].topic;
    term_counts_(terms_[token], topic) += by;
    topic_counts_(topic) += by;
    inverse_totals_(topic) = 1 / (topic_counts_(topic) + term_prior_total());
  }

  const TopicRecipe& recipe_;
  TopicModel model_;
  Random random_;
  std::vector<int32_t> terms_;
  std::vector<Path> paths_;
  std::vector<size_t> starts_{0};
  Matrix term_counts_;
  Row topic_counts_;
  Row inverse_totals_;
};

}  // namespace

TrainedTopics train_by_gibbs(std::span<const Document> documents, const TopicRecipe& recipe,
                             Job& job) {
  GibbsSampler sampler(documents, recipe);
  for (int sweep = 1; sweep <= recipe.iterations; ++sweep) {
    sampler.sweep(job);
    if (recipe.super_topics > 1) sampler.regroup();
    if (recipe.learning != PriorLearning::kNone && sweep >= kBurnIn &&
        sweep % kSweepsPerPriorUpdate == 0) {
      sampler.learn_priors();
    }
    job.advance();
  }
  return sampler.result();
}

}  // namespace scene
