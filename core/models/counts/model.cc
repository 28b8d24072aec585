#include "core/models/counts/model.h"

#include "core/archive/archive.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/topics/fold_in.h"

namespace scene::counts {

Settings Settings::from(Kind kind, Options& options) {
  Settings settings{.kind = kind};
  std::vector<std::string> methods{kMethodNames[kAuto]};
  if (kind != kPam) methods.emplace_back(kMethodNames[kVariational]);
  if (kind == kLda) methods.emplace_back(kMethodNames[kOnline]);
  if (kind != kAuthorTopic) methods.emplace_back(kMethodNames[kGibbs]);
  const std::string method = options.choice("method", methods.front(), methods);
  settings.method =
      static_cast<Method>(std::ranges::find(kMethodNames, method) - kMethodNames.begin());
  settings.topics = options.count("topics", settings.topics, 1, limits::kTopics);
  if (kind == kPam)
    settings.super_topics = options.count("super_topics", 20, 1, limits::kSuperTopics);
  settings.iterations = options.count("iterations", settings.iterations, 1, 1'000'000);
  settings.tolerance = options.real("tolerance", settings.tolerance, 0, 1);
  settings.topic_prior = options.real("topic_prior", 0, 1e-6, 1e3);
  settings.term_prior = options.real("term_prior", 0, 1e-6, 1e3);
  settings.seed = options.seed();
  return settings;
}

Row Model::weights_of(Index topic) const {
  return (term_topics.column(topic).array() + term_prior) * scales(topic);
}

TopicRows Model::likelihood_of(const Document& document) const {
  TopicRows rows(std::ssize(document), topics());
  for (Index pair = 0; pair < rows.rows(); ++pair) {
    term_topics.expand(document[pair].term, rows.data(pair));
    rows.row(pair) = (rows.row(pair).array() + term_prior) * scales.array();
  }
  return rows;
}

Matrix Model::mixture_of(const Document& document, const TopicRows& likelihood) const {
  constexpr int kFlatSweeps = 100;
  constexpr int kNestedSweeps = 15;
  Matrix paths;
  if (super_prior.size() == 1) {
    paths = fold_in_flat(topic_prior.row(0), likelihood, document, kFlatSweeps);
  } else {
    Tokens tokens{likelihood.matrix(), Row(document.size())};
    std::ranges::transform(document, tokens.counts.begin(), &TermCount::count);
    paths = fold_in({{}, super_prior, topic_prior}, tokens, kNestedSweeps).paths;
  }
  require_intact(paths.allFinite(), "its weights overflow");
  return paths;
}

Row Model::mixture_of_author(Index author) const {
  Row weights(topics());
  author_topics.expand(author, weights.data());
  weights += topic_prior.row(0);
  return weights / weights.sum();
}

void Model::restore() {
  require_intact(settings.kind < kKindNames.size() &&
                     std::max(settings.method, method) < kMethodNames.size() &&
                     source.type <= Source::kTable,
                 "its options");
  require_intact(topic_prior.size() > 0 && super_prior.size() == topic_prior.rows() &&
                     topic_prior.minCoeff() > 0 && super_prior.minCoeff() > 0 && term_prior > 0,
                 "its priors");
  require_intact(terms.size() > 0 && term_topics.rows() == terms.size() &&
                     term_topics.sizes.size() == topics() &&
                     author_topics.rows() == authors.size() &&
                     (authors.size() == 0 || author_topics.sizes.size() == topics()),
                 "its terms or authors");
  scales =
      (term_topics.column_sums().array() + term_prior * static_cast<float>(terms.size())).inverse();
}

std::string describe(const Model& model) {
  const Settings& settings = model.settings;
  Json options{{"topics", settings.topics},
               {"iterations", settings.iterations},
               {"tolerance", settings.tolerance},
               {"method", kMethodNames[settings.method]},
               {"seed", settings.seed}};
  if (model.source.type != Source::kLabels)
    options[model.source.type == Source::kMatrix ? "matrix" : "counts"] = model.source.name;
  if (settings.topic_prior > 0) options["topic_prior"] = settings.topic_prior;
  if (settings.term_prior > 0) options["term_prior"] = settings.term_prior;
  Json info{{"kind", kKindNames[settings.kind]},
            {"method", kMethodNames[model.method]},
            {"documents", model.documents},
            {"terms", model.terms.size()},
            {"tokens", model.tokens},
            {"iterations", model.convergence.iterations},
            {"converged", model.convergence.converged},
            {"training_perplexity", model.convergence.perplexity},
            {"term_prior", model.term_prior}};
  for (const auto& row : model.topic_prior.rowwise())
    info["topic_prior"].push_back(std::vector(row.begin(), row.end()));
  if (settings.kind == kPam) {
    options["super_topics"] = settings.super_topics;
    info["super_prior"] = std::vector(model.super_prior.begin(), model.super_prior.end());
  } else {
    info["topic_prior"] = Json(info["topic_prior"].front());
  }
  if (settings.kind == kAuthorTopic) info["authors"] = model.authors.size();
  info["options"] = options;
  return info.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace scene::counts
