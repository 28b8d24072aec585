#include "core/archive/model_blob.h"
#include "core/models/counts/training.h"
#include "core/models/tagger/training.h"
#include "core/models/vsim/training.h"
#include "extension/binding/watched_job.h"
#include "extension/functions/functions.h"
#include "extension/store/count_source.h"
#include "extension/store/stored_model.h"

namespace scene::sql {
namespace {

// The options `backbone` and `resolution`.
struct BackboneChoice {
  std::shared_ptr<const backbone::Transformer> network;
  int resolution = 0;

  // The papers' own systems take none.
  static BackboneChoice from(Connection& connection, Options& options, bool is_of_paper) {
    std::optional<std::string> name;
    if (!options.is_null("backbone")) name = options.text("backbone");
    if (name && is_of_paper) fail("the paper's system takes no backbone");
    if (!options.has("backbone") && !is_of_paper) {
      const std::vector<std::string> names = backbone_names(connection.db);
      if (names.size() > 1) {
        fail("scene_model has several backbones, ", comma_separated(names),
             R"(; name one with {"backbone":NAME}, or none with null)");
      }
      if (!names.empty()) name = names.front();
    }
    const int resolution = backbone::resolution_from(options);
    if (name) return {load_model(connection, *name, StoredModel::kBackbone).backbone, resolution};
    if (resolution > 0) fail("a resolution is that of a backbone, and there is none");
    return {};
  }
};

// Reads the remaining options, and gives the chosen images to train(images, loader, backbone, job).
template <class Train>
Value train_on_images(Connection& connection, Options& options, const BackboneChoice& choice,
                      const Train& train) {
  const Selection selection = Selection::from(options);
  WatchedJob job(connection.db, options.threads());
  options.reject_unknown();
  StoredCorpus corpus(connection.db, selection);
  if (corpus.image_ids().empty())
    fail("nothing to train on: the corpus is empty, or the options choose no image");
  std::vector<ImageScenes> images = corpus.all_images(job);
  backbone::Backbone backbone;
  if (choice.network) {
    backbone.network = *choice.network;
    backbone.resolution = choice.resolution > 0
                              ? choice.resolution
                              : backbone::choose_resolution(images, backbone.network.patch);
    corpus.use_embeddings(backbone.embedder());
  }
  return Blob{encode_model(train(std::move(images), corpus.loader(), std::move(backbone), job))};
}

bool is_paper_preset(Options& options) {
  return options.choice("preset", "default", {"default", "paper"}) == "paper";
}

Value train_vsim(Connection& connection, Options& options) {
  const auto choice = BackboneChoice::from(connection, options, is_paper_preset(options));
  const vsim::Settings settings = vsim::Settings::from(options, choice.network != nullptr);
  return train_on_images(connection, options, choice,
                         [&](auto images, const ContentLoader& load, auto backbone, Job& job) {
                           return vsim::train(std::move(images), load, settings,
                                              std::move(backbone),
                                              connection.kept<groups::Caches>(), job);
                         });
}

Value train_codebook(Connection& connection, Options& options) {
  const auto settings = words::CodebookSettings::from(options, {});
  const uint64_t seed = options.seed();
  return train_on_images(connection, options, {},
                         [&](const auto& images, const ContentLoader& load, const auto&, Job& job) {
                           return words::train_codebook(words::shuffled_pictures(images, seed),
                                                        load, settings, seed, job);
                         });
}

Value train_tagger(Connection& connection, Options& options) {
  std::shared_ptr<const words::Codebook> codebook;
  if (const auto name = options.text("codebook"))
    codebook = load_model(connection, *name, StoredModel::kWithWords).codebook;
  const bool by_authors = options.choice("classifier", tagging::kNetwork,
                                         tagging::kClassifierNames) == tagging::kAuthorTopic;
  const auto choice =
      BackboneChoice::from(connection, options, is_paper_preset(options) || by_authors);
  const auto settings = tagging::Settings::from(options, codebook ? &codebook->settings : nullptr,
                                                choice.network != nullptr);
  return train_on_images(connection, options, choice,
                         [&](auto images, const ContentLoader& load, auto backbone, Job& job) {
                           return tagging::train(std::move(images), load, settings,
                                                 {codebook.get(), std::move(backbone),
                                                  connection.kept<words::WordCache>(),
                                                  connection.kept<groups::Caches>()},
                                                 job);
                         });
}

Value train_counts(Connection& connection, counts::Kind kind, Options& options) {
  const counts::Settings settings = counts::Settings::from(kind, options);
  const std::optional<std::string> authors =
      kind == counts::kAuthorTopic ? options.text("authors") : std::nullopt;
  const CountSource source(connection.db, options, {});
  WatchedJob job(connection.db, options.threads());
  options.reject_unknown();
  if (kind == counts::kAuthorTopic && !authors)
    fail(R"(author_topic needs {"authors":NAME}, a table or view of doc and author)");
  const counts::CountMatrix authorship =
      authors ? read_authors(connection.db, *authors, job) : counts::CountMatrix();
  return Blob{
      encode_model(counts::train(source.read(job), authorship, settings, source.source(), job))};
}

Value train(Connection& connection, const Arguments& arguments) {
  const std::string& kind = arguments.text(0, "the kind of model");
  Options options(arguments.options(1));
  if (kind == vsim::Model::kKind) return train_vsim(connection, options);
  if (kind == words::Codebook::kKind) return train_codebook(connection, options);
  if (kind == tagging::Tagger::kKind) return train_tagger(connection, options);
  const auto* found = std::ranges::find(counts::kKindNames, kind);
  if (found == counts::kKindNames.end())
    fail("unknown kind '", kind, "'; allowed: ", vsim::Model::kKind, ", ",
         comma_separated(counts::kKindNames), ", ", words::Codebook::kKind, ", ",
         tagging::Tagger::kKind);
  return train_counts(connection, static_cast<counts::Kind>(found - counts::kKindNames.begin()),
                      options);
}

}  // namespace

ScalarFunction scene_train() { return {"scene_train", 1, 2, SQLITE_DIRECTONLY, train}; }

}  // namespace scene::sql
