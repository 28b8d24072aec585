#include <algorithm>

#include "core/base/hash.h"
#include "core/kernels/elementwise.h"
#include "core/topics/path_counts.h"
#include "core/topics/priors.h"
#include "core/topics/training.h"

namespace scene {
namespace {

constexpr int kSamplerBurnIn = 20;
constexpr int kSamplesPerPriorUpdate = 5;
// The perplexity of one sample is noisy, so it is compared across several sweeps.
constexpr int kSweepsPerMeasure = 10;
// From random topics, sampling gains less in a sweep than expectations do, and for longer.
constexpr double kSlowness = 0.4;
constexpr int kAveragedSweeps = 10;
// A smaller corpus is sampled exactly, on one thread. In a larger one the tokens of a round see the
// terms' counts as they were before it.
constexpr size_t kExactTokens = 150'000;
constexpr size_t kRounds = 32;
constexpr size_t kTaskTokens = 1000;

class GibbsSampler {
 public:
  GibbsSampler(std::span<const Document> documents, const TopicRecipe& recipe,
               const TrainedTopics* start, Job& job)
      : recipe_(recipe),
        job_(job),
        model_(recipe.untrained()),
        term_prior_(start != nullptr ? start->term_prior : recipe.term_prior),
        term_counts_(recipe.terms, recipe.topics),
        topic_counts_(Eigen::RowVectorXd::Zero(recipe.topics)),
        inverse_totals_(1, recipe.topics) {
    Random random(recipe.seed);
    for (const Document& document : documents) {
      for (const auto [term, count] : document)
        terms_.insert(terms_.end(), static_cast<size_t>(double{count} + random.uniform()), term);
      starts_.push_back(terms_.size());
      if (terms_.size() >= starts_[tasks_.back()] + kTaskTokens)
        tasks_.push_back(starts_.size() - 1);
    }
    tasks_.push_back(documents.size());
    paths_.resize(terms_.size());
    if (start != nullptr) model_.topic_prior.rowwise() = start->priors.topic_prior.row(0);
    scatter(start);
    rescale();
    for (size_t token = 0; token < terms_.size(); ++token) count(token, paths_[token].topic, 1);
  }

  // Returns the perplexity, if it is to be measured.
  double sweep(bool measures) {
    const size_t tasks = tasks_.size() - 1;
    const bool exact = terms_.size() < kExactTokens;
    const size_t round = exact ? 1 : std::max<size_t>(2, tasks / kRounds / 2 * 2);
    std::vector<double> log_likelihoods(tasks);
    ++sweeps_;
    for (size_t first = 0; first < tasks; first += round) {
      const size_t end = std::min(tasks, first + round);
      const size_t first_token = starts_[tasks_[first]];
      const std::vector<Path> before(paths_.data() + first_token,
                                     paths_.data() + starts_[tasks_[exact ? first : end]]);
      job_.for_each(end - first, [&](size_t task) {
        log_likelihoods[first + task] = redraw(first + task, exact, measures);
      });
      for (size_t token = first_token; const Path old : before) {
        if (old.topic != paths_[token].topic) move(token, old.topic);
        ++token;
      }
    }
    return std::exp(-std::reduce(log_likelihoods.begin(), log_likelihoods.end()) /
                    std::max<double>(1, terms_.size()));
  }

  void learn_priors() {
    if (recipe_.learning != PriorLearning::kNone) learn_topic_priors();
    if (recipe_.learns_term_prior)
      term_prior_ = fixed_point_term_prior(term_counts_, topic_counts_.cast<float>(),
                                           Counted::kSampled, term_prior_, job_);
    rescale();
  }

  void learn_topic_priors() {
    std::vector<Document> super_counts;
    std::vector<std::vector<Document>> topic_counts(recipe_.super_topics);
    // Enough to fit the priors, spread over the corpus.
    constexpr size_t kTokens = 200'000;
    for (size_t d = 0; d < document_count(); d += 1 + terms_.size() / kTokens) {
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

  const TopicRows& term_counts() const { return term_counts_; }

  TrainedTopics result(TopicRows term_topics, Convergence convergence) {
    TopicRows documents(recipe_.keeps_documents ? static_cast<Index>(document_count()) : 0,
                        recipe_.topics);
    for (Index d = 0; d < documents.rows(); ++d) {
      for (const Path path : paths_of(d)) ++documents.data(d)[path.topic];
    }
    return {model_, term_prior_, std::move(term_topics), std::move(documents), {}, convergence};
  }

 private:
  size_t document_count() const { return starts_.size() - 1; }
  double term_prior_total() const { return term_prior_ * static_cast<double>(recipe_.terms); }
  std::span<Path> paths_of(size_t document) {
    return std::span(paths_).subspan(starts_[document], starts_[document + 1] - starts_[document]);
  }
  void rescale() {
    inverse_totals_.row() = (topic_counts_.array() + term_prior_total()).inverse().cast<float>();
  }

  void count(size_t token, int32_t topic, float by) {
    term_counts_.data(terms_[token])[topic] += by;
    topic_counts_(topic) += by;
    inverse_totals_.data()[topic] =
        static_cast<float>(1 / (topic_counts_(topic) + term_prior_total()));
  }

  void move(size_t token, int32_t from) {
    count(token, from, -1);
    count(token, paths_[token].topic, 1);
  }

  void scatter(const TrainedTopics* start) {
    const Row scale =
        start == nullptr
            ? Row()
            : Row((start->term_topics.matrix().colwise().sum().array() + term_prior_total())
                      .inverse());
    job_.for_each(tasks_.size() - 1, [&](size_t task) {
      Random random(hash_of(recipe_.seed, task));
      const TopicRows likelihood = TopicRows::of(Row::Ones(recipe_.topics));
      const TopicRows weights(1, recipe_.topics);
      for (size_t d = tasks_[task]; d < tasks_[task + 1]; ++d) {
        // Related topics can only meet under one super-topic if a document starts under one.
        const auto super_topic = static_cast<int32_t>(random.below(recipe_.super_topics));
        weights.row() = model_.topic_prior.row(0);
        for (size_t token = starts_[d]; token < starts_[d + 1]; ++token) {
          if (start != nullptr)
            likelihood.row() =
                (start->term_topics.row(terms_[token]).array().max(0) + term_prior_) *
                scale.array();
          const auto topic = static_cast<int32_t>(
              kernels::draw_from_product(weights.padded(), likelihood.padded(), random.uniform()));
          if (start != nullptr) ++weights.data()[topic];
          paths_[token] = {super_topic, topic};
        }
      }
    });
  }

  // Returns the log likelihood, if it is to be measured.
  double redraw(size_t task, bool exact, bool measures) {
    Random random(hash_of(recipe_.seed, task, sweeps_));
    PathCounts document(model_);
    Regrouper regrouper(model_);
    const TopicRows row(1, recipe_.topics);
    const std::span<float> likelihood = row.padded();
    double log_likelihood = 0;
    for (size_t d = tasks_[task]; d < tasks_[task + 1]; ++d) {
      for (const Path path : paths_of(d)) document.add(path);
      for (size_t token = starts_[d]; token < starts_[d + 1]; ++token) {
        const Path old = paths_[token];
        document.remove(old);
        const std::span<const float> counts = term_counts_.padded(terms_[token]);
        kernels::shift_and_scale(counts, term_prior_, inverse_totals_.padded(), likelihood);
        likelihood[old.topic] =
            static_cast<float>((counts[old.topic] - 1 + term_prior_) /
                               (topic_counts_(old.topic) - 1 + term_prior_total()));
        if (measures) log_likelihood += std::log(document.probability(likelihood));
        document.add(paths_[token] = document.draw(likelihood, random));
        if (exact && paths_[token].topic != old.topic) move(token, old.topic);
        if (token % 4096 == 0) job_.checkpoint();
      }
      document.clear(paths_of(d));
      regrouper.regroup(paths_of(d), random);
    }
    return log_likelihood;
  }

  const TopicRecipe& recipe_;
  Job& job_;
  TopicModel model_;
  float term_prior_;
  int sweeps_ = 0;
  std::vector<int32_t> terms_;
  std::vector<Path> paths_;
  // Each document's first token, and each task's first document; then the ends.
  std::vector<size_t> starts_{0};
  std::vector<size_t> tasks_{0};
  TopicRows term_counts_;
  Eigen::RowVectorXd topic_counts_;
  TopicRows inverse_totals_;
};

}  // namespace

TrainedTopics train_by_gibbs(std::span<const Document> documents, const TopicRecipe& recipe,
                             Job& job, const TrainedTopics* start) {
  GibbsSampler sampler(documents, recipe, start, job);
  const int averaged = std::clamp(recipe.iterations / 4, 1, kAveragedSweeps);
  const int burn_in = start != nullptr ? 0 : kSamplerBurnIn;
  TopicRows mean(recipe.terms, recipe.topics);
  Convergence state;
  for (int last = recipe.iterations; state.iterations < last; job.advance()) {
    const int sweep = ++state.iterations;
    const bool measures = sweep % kSweepsPerMeasure == 0 || sweep == last;
    const double perplexity = sampler.sweep(measures);
    if (sweep >= burn_in && sweep % kSamplesPerPriorUpdate == 0) sampler.learn_priors();
    if (sweep + averaged > last)
      mean.matrix() += sampler.term_counts().matrix() / static_cast<float>(averaged);
    if (!measures) continue;
    const double before = std::exchange(state.perplexity, perplexity);
    if (recipe.tolerance > 0 && !state.converged && sweep > burn_in + kSweepsPerMeasure &&
        sweep + averaged <= last &&
        1 - perplexity / before <
            recipe.tolerance * kSweepsPerMeasure * (start != nullptr ? 1 : kSlowness)) {
      state.converged = true;
      last = sweep + averaged;
    }
  }
  return sampler.result(std::move(mean), state);
}

}  // namespace scene
