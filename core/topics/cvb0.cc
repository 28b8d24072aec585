#include <optional>

#include "core/base/hash.h"
#include "core/base/random.h"
#include "core/kernels/elementwise.h"
#include "core/topics/authors.h"
#include "core/topics/grid.h"
#include "core/topics/priors.h"

namespace scene {
namespace {

constexpr int kSweepsPerPriorUpdate = 2;
constexpr int kBurnIn = 6;
// It shrinks whenever a sweep makes things worse.
constexpr float kOvershoot = 0.85F;

// What one band of documents has added up, and its room to work in.
struct Band {
  explicit Band(Index topics) : totals(1, topics), scratch(3, topics) {}

  TopicRows totals;
  double log_likelihood = 0;
  TopicRows scratch;
  std::vector<float> masses;
};

class Learner {
 public:
  Learner(std::span<const Document> documents, const TopicRecipe& recipe, Job& job,
          Authorship authorship)
      : recipe_(recipe),
        job_(job),
        grid_(Grid::of(documents, recipe.terms, recipe.topics)),
        shares_(grid_.cells.size()),
        terms_(recipe.terms, recipe.topics),
        documents_(std::ssize(documents), recipe.topics),
        prior_(1, recipe.topics),
        scale_(1, recipe.topics),
        term_prior_(recipe.term_prior) {
    prior_.row().setConstant(recipe.topic_prior);
    for (const Document& document : documents)
      tokens_ += lengths_.emplace_back(length_of(document));
    double pairs = 0;
    for (const Document& document : documents) pairs += static_cast<double>(document.size());
    // Where counts are high, sweeps are cheap and each gains little.
    tolerance_ = recipe.tolerance * std::clamp(std::pow(2 * pairs / tokens_, 2), 0.02, 1.0);
    while (bands_.size() < grid_.bands) bands_.emplace_back(recipe.topics);
    if (!authorship.empty()) authors_.emplace(authorship, recipe.topics);
  }

  TrainedTopics train() {
    for (size_t diagonal = 0; diagonal < grid_.bands; ++diagonal)
      run_diagonal(diagonal, [&](size_t cell, Band&) { scatter(cell); });
    Convergence state;
    std::vector<double> perplexities;
    float overshoot = kOvershoot;
    for (bool last = false; !last && state.iterations < recipe_.iterations && tokens_ > 0;
         job_.advance()) {
      // The last sweep leaves each pair's shares summing to one.
      last = state.converged || state.iterations + 1 == recipe_.iterations;
      stride_ = last || state.iterations < 2 ? 1 : 1 + overshoot;
      const double before = std::exchange(state.perplexity, sweep(state.iterations++));
      if (stride_ > 1 && state.perplexity > before) overshoot *= 0.8F;
      perplexities.push_back(state.perplexity);
      state.converged = state.converged || has_settled(perplexities);
    }
    if (authors_) authors_->update(documents_, prior_.row(), job_);
    TopicModel priors = recipe_.untrained();
    priors.topic_prior.rowwise() = prior_.row();
    return {priors,
            term_prior_,
            std::move(terms_),
            std::move(documents_),
            authors_ ? std::move(authors_->counts()) : TopicRows(),
            state};
  }

 private:
  bool has_settled(std::span<const double> perplexities) const {
    constexpr size_t kWindow = kSweepsPerPriorUpdate;
    if (perplexities.size() < kBurnIn + 2 * kWindow) return false;
    const auto gain = [&](size_t back) {
      const size_t last = perplexities.size() - 1 - back;
      return std::abs(1 - perplexities[last] / perplexities[last - kWindow]) / kWindow;
    };
    // Gains are also small at first, while the topics are still alike; but then they grow. And a
    // prior that is still rising can hide them.
    return gain(0) < tolerance_ && gain(0) <= gain(kWindow) + 1e-7 &&
           prior_change_ < 30 * recipe_.tolerance;
  }

  // The topics' totals stay as they were while a diagonal runs.
  void run_diagonal(size_t diagonal, const std::function<void(size_t, Band&)>& work) {
    job_.for_each(grid_.bands, [&](size_t index) {
      Band& band = bands_[index];
      work(grid_.place(index, diagonal), band);
      band.totals.row().setZero();
      for (Index document = grid_.starts[index]; document < grid_.starts[index + 1]; ++document)
        kernels::add_scaled(1, documents_.padded(document), band.totals.padded());
    });
    totals_ = Row::Zero(recipe_.topics);
    for (const Band& band : bands_) totals_ += band.totals.row().cwiseMax(0.0F);
    rescale();
  }

  void rescale() {
    scale_.row() = (totals_.array() + term_prior_ * static_cast<float>(recipe_.terms)).inverse();
  }

  // Gives each pair one topic.
  void scatter(size_t place) {
    constexpr uint16_t kOne = 0x3F80;
    const Grid::Cell& cell = grid_.cells[place];
    shares_[place] = ShareRows(std::ssize(cell.pairs), recipe_.topics);
    Random random(hash_of(recipe_.seed, place));
    Index pair = 0;
    for (const auto& [document, length] : cell.runs) {
      for (const auto [term, count] : std::span(cell.pairs).subspan(pair, length)) {
        const Index topic = random.below(recipe_.topics);
        shares_[place].data(pair++)[topic] = kOne;
        documents_.data(document)[topic] += count;
        terms_.data(term)[topic] += count;
      }
      if (document % 64 == 0) job_.checkpoint();
    }
  }

  // Returns the perplexity.
  double sweep(int number) {
    if (authors_) authors_->update(documents_, prior_.row(), job_);
    for (size_t diagonal = 0; diagonal < grid_.bands; ++diagonal)
      run_diagonal(diagonal, std::bind_front(&Learner::renew, this));
    if (number >= kBurnIn && number % kSweepsPerPriorUpdate == 0) learn_priors();
    double log_likelihood = 0;
    for (Band& band : bands_) log_likelihood += std::exchange(band.log_likelihood, 0);
    return std::exp(-log_likelihood / tokens_);
  }

  void renew(size_t place, Band& band) {
    const Grid::Cell& cell = grid_.cells[place];
    band.masses.resize(cell.pairs.size());
    const double prior_total = prior_.row().sum();
    kernels::Run run{.pairs = {},
                     .shares = nullptr,
                     .document = nullptr,
                     .prior = prior_.data(),
                     .terms = terms_.data(),
                     .term_prior = term_prior_,
                     .scale = scale_.data(),
                     .width = terms_.width(),
                     .scratch = band.scratch.data(),
                     .stride = stride_};
    Index first = 0;
    size_t unchecked = 0;
    for (const auto& [document, length] : cell.runs) {
      run.pairs = std::span(cell.pairs).subspan(first, length);
      run.shares = shares_[place].data(first);
      run.document = documents_.data(document);
      // What turns the masses into probabilities. The authors' scales have it already.
      auto inverse = static_cast<float>(1 / (std::max(0.0, lengths_[document] - 1) + prior_total));
      if (authors_) {
        band.scratch.row(2) = scale_.row().cwiseProduct(authors_->scales().row(document));
        run.scale = band.scratch.data(2);
        run.prior = authors_->priors().data(document);
        inverse = 1;
      }
      kernels::learn_shares(run, &band.masses[first]);

      for (float& mass : std::span(band.masses).subspan(first, length)) mass *= inverse;
      first += length;
      unchecked += length * run.width;
      if (unchecked > 4'000'000) {
        unchecked = 0;
        job_.checkpoint();
      }
    }
    kernels::log_in_place(band.masses);
    double sum = 0;
    for (size_t pair = 0; pair < cell.pairs.size(); ++pair)
      sum += cell.pairs[pair].count * band.masses[pair];
    band.log_likelihood += sum;
  }

  void learn_priors() {
    const Eigen::Array2f before(prior_.row().sum(), term_prior_);
    if (recipe_.learning != PriorLearning::kNone)
      prior_.row() =
          fixed_point_prior_of_rows(authors_ ? authors_->counts() : documents_, prior_.row(), job_);
    if (recipe_.learns_term_prior)
      term_prior_ = fixed_point_term_prior(terms_, totals_, Counted::kExpected, term_prior_, job_);
    prior_change_ = (Eigen::Array2f(prior_.row().sum(), term_prior_) / before - 1).abs().maxCoeff();
    rescale();
  }

  const TopicRecipe& recipe_;
  Job& job_;
  Grid grid_;
  // For each cell.
  std::vector<ShareRows> shares_;
  std::vector<Band> bands_;
  std::vector<double> lengths_;
  double tokens_ = 0;
  TopicRows terms_;
  TopicRows documents_;
  Row totals_;
  TopicRows prior_;
  TopicRows scale_;
  float term_prior_;
  float prior_change_ = 0;
  float stride_ = 1;
  double tolerance_ = 0;
  std::optional<Authors> authors_;
};

}  // namespace

TrainedTopics train_by_expectations(std::span<const Document> documents, const TopicRecipe& recipe,
                                    Job& job, Authorship authors) {
  return Learner(documents, recipe, job, authors).train();
}

}  // namespace scene
