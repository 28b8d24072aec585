#include "core/models/counts/training.h"

#include <unistd.h>

#include <utility>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/limits.h"

namespace scene::counts {
namespace {

// Past this, LDA is trained online. It is a constant, so that a model does not depend on the
// machine.
constexpr double kVariationalBytes = 800e6;

// In doubles, since the products may be past any integer.
struct Sizes {
  Sizes(const CountMatrix& matrix, const Settings& settings)
      : terms(static_cast<double>(matrix.terms.size())),
        documents(static_cast<double>(matrix.documents.size())),
        width(static_cast<double>(padded_width(settings.topics))) {
    std::vector<double> of_term(matrix.terms.size());
    for (const Document& document : matrix.documents) {
      filled += document.empty() ? 0 : 1;
      pairs += static_cast<double>(document.size());
      longest = std::max(longest, static_cast<double>(document.size()));
      for (const auto [term, count] : document) {
        commonest = std::max(commonest, of_term[term] += count);
        tokens += count;
        whole = whole && count == static_cast<float>(static_cast<int64_t>(count));
      }
    }
  }

  double variational_bytes() const { return (2 * pairs + 4 * documents) * width; }

  double terms;
  double documents;
  double width;
  double filled = 0;
  double commonest = 0;
  bool whole = true;
  double pairs = 0;
  double longest = 0;
  double tokens = 0;
};

Method method_for(const Sizes& sizes, const Settings& settings) {
  if (settings.method != kAuto) return settings.method;
  if (settings.kind == kAuthorTopic) return kVariational;
  // In a very short document the tokens' expectations only confirm each other, and sampling is
  // cheap.
  constexpr double kShortDocument = 10;
  if (settings.kind == kLda && sizes.tokens < kShortDocument * sizes.filled && sizes.whole &&
      sizes.commonest <= limits::kSampledTokensOfTerm)
    return kGibbs;
  return sizes.variational_bytes() <= kVariationalBytes ? kVariational : kOnline;
}

void require_room(const Sizes& sizes, const Settings& settings, Method method, double authorships) {
  const double topics = 4 * sizes.terms * sizes.width;
  double bytes = 8 * sizes.pairs + topics + 4 * sizes.longest * sizes.width;
  if (method == kVariational) bytes += sizes.variational_bytes() + 20 * authorships * sizes.width;
  if (method == kGibbs) bytes += 2 * topics + 16 * sizes.tokens;
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  if (bytes > 0.8 * memory) {
    fail(settings.topics, " topics over ", rounded(sizes.terms, 0), " terms and ",
         rounded(sizes.tokens, 0), " tokens need ", rounded(bytes / 1e9, 1),
         " GB of memory by the method ", kMethodNames[method], ", and this machine has ",
         rounded(memory / 1e9, 1), " GB; use fewer topics or terms");
  }
  if (method == kGibbs && sizes.tokens < sizes.pairs / 2) {
    fail(
        "most counts are fractions of one token, which Gibbs sampling would drop; scale them up, "
        "or train lda by its default method");
  }
  if (method == kGibbs && sizes.commonest > limits::kSampledTokensOfTerm) {
    fail("a term has ", rounded(sizes.commonest, 0),
         " tokens, and the limit for Gibbs sampling is ", limits::kSampledTokensOfTerm,
         "; scale the counts down, or train lda by its default method");
  }
}

std::vector<std::vector<int32_t>> authorship_of(const CountMatrix& matrix,
                                                const CountMatrix& authors) {
  std::vector<std::vector<int32_t>> authorship(matrix.documents.size());
  auto unnamed = static_cast<int32_t>(authors.terms.size());
  for (Index document = 0; document < matrix.names.size(); ++document) {
    if (const int32_t place = authors.names.place_of(matrix.names[document]); place >= 0) {
      for (const TermCount& entry : authors.documents[place])
        authorship[document].push_back(entry.term);
    } else {
      authorship[document].push_back(unnamed++);
    }
  }
  if (unnamed == authors.terms.size() + matrix.names.size())
    fail("no document of the counts, such as ", quoted(matrix.names[0]), ", has an author");
  return authorship;
}

// Those who wrote a document of the training set.
void keep_authors(const Names& names, Authorship authorship, const TopicRows& counts, Model& model,
                  Job& job) {
  std::vector<bool> wrote(counts.rows());
  for (const auto& of_document : authorship) {
    for (const int32_t author : of_document) wrote[author] = true;
  }
  std::vector<Index> kept;
  NameCollector collector;
  for (Index author = 0; author < std::min(names.size(), counts.rows()); ++author) {
    if (!wrote[author]) continue;
    kept.push_back(author);
    collector.add(names[author]);
  }
  model.authors = collector.sorted().first;
  model.author_topics = SparseRows::of(TopicRows::of(counts.matrix()(kept, Eigen::all)), job);
}

TopicRecipe recipe_for(const Settings& settings, Index terms) {
  return {.terms = terms,
          .topics = settings.topics,
          .iterations = settings.iterations,
          .tolerance = settings.tolerance,
          .super_prior = 0.05F,
          .topic_prior = settings.topic_prior > 0 ? static_cast<float>(settings.topic_prior)
                                                  : 5 / static_cast<float>(settings.topics),
          .term_prior = settings.term_prior > 0 ? static_cast<float>(settings.term_prior) : 0.02F,
          .learning = settings.topic_prior > 0 ? PriorLearning::kNone : PriorLearning::kFixedPoint,
          .learns_term_prior = settings.term_prior == 0,
          .seed = settings.seed};
}

// A start may end in a poor optimum, and a small problem can afford several.
TrainedTopics best_of_starts(const CountMatrix& matrix, const Sizes& sizes, TopicRecipe recipe,
                             Job& job, Authorship authorship) {
  constexpr double kAffordableCells = 4e6;
  const auto starts =
      static_cast<int>(std::min(8.0, kAffordableCells / (sizes.pairs * sizes.width)));
  TrainedTopics best = train_by_expectations(matrix.documents, recipe, job, authorship);
  for (int start = 1; start < starts; ++start) {
    recipe.seed = hash_of(recipe.seed);
    TrainedTopics other = train_by_expectations(matrix.documents, recipe, job, authorship);
    if (other.convergence.perplexity < best.convergence.perplexity) best = std::move(other);
  }
  return best;
}

TrainedTopics train_topics(const CountMatrix& matrix, const Sizes& sizes, const Settings& settings,
                           Method flat, Job& job, Authorship authorship) {
  TopicRecipe recipe = recipe_for(settings, matrix.terms.size());
  std::optional<TrainedTopics> start;
  if (flat != kGibbs) {
    job.begin("learning topics", 0);
    if (flat == kVariational && settings.kind != kPam)
      return best_of_starts(matrix, sizes, recipe, job, authorship);
    start = flat == kOnline ? train_online(matrix.documents, recipe, job)
                            : train_by_expectations(matrix.documents, recipe, job);
    if (settings.kind != kPam) return std::move(*start);
  }
  // LDA's topics save Pachinko allocation most of its sweeps.
  job.begin("sampling topics", settings.tolerance > 0 ? 0 : settings.iterations);
  recipe.super_topics = settings.super_topics;
  return train_by_gibbs(matrix.documents, recipe, job, start ? &*start : nullptr);
}

}  // namespace

Model train(CountMatrix matrix, const CountMatrix& authors, const Settings& settings, Source source,
            Job& job) {
  const Sizes sizes(matrix, settings);
  if (sizes.pairs == 0) fail("nothing to train on: no document has a count above zero");
  const bool has_authors = settings.kind == kAuthorTopic;
  const auto authorship =
      has_authors ? authorship_of(matrix, authors) : std::vector<std::vector<int32_t>>();
  const Method flat = method_for(sizes, settings);
  Model model;
  model.method = settings.kind == kPam ? kGibbs : flat;
  double authorships = 0;
  for (const auto& of_document : authorship) authorships += static_cast<double>(of_document.size());
  require_room(sizes, settings, model.method, authorships);

  const TrainedTopics trained = train_topics(matrix, sizes, settings, flat, job, authorship);
  model.settings = settings;
  model.source = std::move(source);
  model.documents = matrix.names.size();
  model.tokens = sizes.tokens;
  model.convergence = trained.convergence;
  model.super_prior = trained.priors.super_prior;
  model.topic_prior = trained.priors.topic_prior;
  model.term_prior = trained.term_prior;
  model.terms = std::exchange(matrix, {}).terms;
  model.term_topics = SparseRows::of(trained.term_topics, job);
  if (has_authors) keep_authors(authors.terms, authorship, trained.author_topics, model, job);
  model.restore();
  return model;
}

}  // namespace scene::counts
