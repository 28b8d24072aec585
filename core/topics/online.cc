#include <numeric>

#include "core/base/random.h"
#include "core/kernels/elementwise.h"
#include "core/topics/fold_in.h"
#include "core/topics/training.h"

namespace scene {
namespace {

// In pairs times topics.
constexpr size_t kSampleCells = 128'000'000;
constexpr size_t kBatchCells = 8'000'000;
constexpr size_t kTaskCells = 250'000;
constexpr int kSweepsOfDocument = 5;

// The next documents that make up about this many cells. A document's own row counts too.
std::span<const size_t> take(std::span<const size_t>& order, std::span<const Document> documents,
                             size_t cells, size_t width) {
  size_t count = 0;
  for (size_t sum = 0; count < order.size() && sum < cells; ++count)
    sum += (documents[order[count]].size() + 2) * width;
  return std::exchange(order, order.subspan(count)).first(count);
}

// Keeps an average of the documents' expected counts, in which a later visit weighs more.
class OnlineLearner {
 public:
  OnlineLearner(std::span<const Document> documents, TrainedTopics& trained, Job& job)
      : documents_(documents),
        trained_(trained),
        terms_(trained.term_topics),
        job_(job),
        prior_(1, terms_.topics()),
        scale_(1, terms_.topics()),
        totals_(terms_.matrix().cast<double>().colwise().sum()),
        first_tokens_(totals_.sum()),
        seen_(first_tokens_) {
    prior_.row() = trained.priors.topic_prior.row(0);
    for (const Document& document : documents) tokens_ += length_of(document);
  }

  // Returns the perplexity.
  double sweep(std::span<const size_t> order) {
    double log_likelihood = 0;
    while (!order.empty())
      log_likelihood += learn(take(order, documents_, kBatchCells, terms_.width()));
    return std::exp(-log_likelihood / tokens_);
  }

  // What turns the weighted sums into counts of tokens.
  double to_counts() const { return std::min(seen_, tokens_) / totals_.sum(); }

 private:
  struct Task {
    std::span<const size_t> documents;
    ShareRows shares = {};
    Row totals = {};
    double log_likelihood = 0;
  };

  double learn(std::span<const size_t> batch) {
    const double term_prior = trained_.term_prior / to_counts();
    scale_.row() =
        (totals_.array() + term_prior * static_cast<double>(terms_.rows())).inverse().cast<float>();
    std::vector<Task> tasks;
    while (!batch.empty()) tasks.push_back({take(batch, documents_, kTaskCells, terms_.width())});
    job_.for_each(tasks.size(),
                  [&](size_t task) { infer(tasks[task], static_cast<float>(term_prior)); });
    const auto weight = static_cast<float>(seen_ / first_tokens_);
    // Each term is added to in the documents' order, however the terms are divided.
    const int parts = job_.threads();
    job_.for_each(parts, [&](size_t part) {
      for (const Task& task : tasks) add_terms(task, weight, static_cast<int>(part), parts);
    });
    double log_likelihood = 0;
    for (const Task& task : tasks) {
      totals_ += (weight * task.totals).cast<double>();
      seen_ += task.totals.sum();
      log_likelihood += task.log_likelihood;
    }
    return log_likelihood;
  }

  void infer(Task& task, float term_prior) const {
    Index pairs = 0;
    for (const size_t document : task.documents) pairs += std::ssize(documents_[document]);
    task.shares = ShareRows(pairs, terms_.topics());
    task.totals.setZero(terms_.topics());
    const TopicRows work(3, terms_.topics());
    std::vector<float> masses;
    Index first = 0;
    for (const size_t index : task.documents) {
      const Document& document = documents_[index];
      work.row().setZero();
      masses.resize(document.size());
      settle({document, task.shares.data(first), work.data(), prior_.data(), terms_.data(),
              term_prior, scale_.data(), terms_.width(), work.data(1)},
             kSweepsOfDocument, masses);
      task.totals += work.row();
      kernels::log_in_place(masses);
      const double log_total =
          std::log(std::max(0.0, length_of(document) - 1) + prior_.row().sum());
      for (size_t pair = 0; pair < document.size(); ++pair)
        task.log_likelihood += document[pair].count * (masses[pair] - log_total);
      first += std::ssize(document);
    }
  }

  void add_terms(const Task& task, float weight, int part, int parts) const {
    Index pair = 0;
    for (const size_t document : task.documents) {
      for (const auto [term, count] : documents_[document]) {
        if (term % parts == part)
          kernels::add_shares(weight * count, task.shares.data(pair), terms_.padded(term));
        ++pair;
      }
    }
  }

  std::span<const Document> documents_;
  const TrainedTopics& trained_;
  const TopicRows& terms_;
  Job& job_;
  TopicRows prior_;
  TopicRows scale_;
  Eigen::RowVectorXd totals_;
  double tokens_ = 0;
  double first_tokens_;
  double seen_;
};

}  // namespace

TrainedTopics train_online(std::span<const Document> documents, const TopicRecipe& recipe,
                           Job& job) {
  std::vector<size_t> order;
  for (size_t document = 0; document < documents.size(); ++document) {
    if (!documents[document].empty()) order.push_back(document);
  }
  Random random(recipe.seed);
  random.shuffle(order);
  std::span<const size_t> rest = order;
  std::vector<Document> sample;
  for (const size_t document : take(rest, documents, kSampleCells, padded_width(recipe.topics)))
    sample.push_back(documents[document]);
  TrainedTopics trained = train_by_expectations(sample, recipe, job);
  trained.document_topics = {};

  OnlineLearner learner(documents, trained, job);
  Convergence& state = trained.convergence = {};
  while (state.iterations < recipe.iterations && !state.converged) {
    random.shuffle(order);
    const double before = std::exchange(state.perplexity, learner.sweep(order));
    // One of these sweeps holds many updates, and costs as much as several of the sample's.
    state.converged =
        ++state.iterations >= 2 && std::abs(1 - state.perplexity / before) < 4 * recipe.tolerance;
    job.advance();
  }
  trained.term_topics.matrix() *= static_cast<float>(learner.to_counts());
  return trained;
}

}  // namespace scene
