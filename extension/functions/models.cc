#include "core/base/model_blob.h"
#include "core/counts/training.h"
#include "core/vsim/training.h"
#include "extension/count_source.h"
#include "extension/functions/functions.h"
#include "extension/stored_model.h"
#include "extension/watched_job.h"

namespace scene::sql {
namespace {

Value train_vsim(Connection& connection, Options& options) {
  const vsim::Settings settings = vsim::Settings::from(options);
  const Selection selection = Selection::from(options);
  WatchedJob job(connection.db, options.threads());
  options.reject_unknown();
  Corpus corpus(connection.db, selection);
  if (corpus.image_ids().empty())
    fail("nothing to train on: the corpus is empty, or the options choose no image");
  return Blob{encode_model(vsim::train(corpus.all_images(job), corpus.loader(), settings, job))};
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
  const auto* found = std::ranges::find(counts::kKindNames, kind);
  if (found == counts::kKindNames.end())
    fail("unknown kind '", kind, "'; allowed: ", vsim::Model::kKind, ", ",
         comma_separated(counts::kKindNames));
  return train_counts(connection, static_cast<counts::Kind>(found - counts::kKindNames.begin()),
                      options);
}

Value info(Connection& connection, const Arguments& arguments) {
  const StoredModel stored = load_model(connection, arguments);
  return stored.model ? vsim::describe(*stored.model) : counts::describe(*stored.of_counts);
}

}  // namespace

ScalarFunction scene_train() { return {"scene_train", 1, 2, SQLITE_DIRECTONLY, train}; }

ScalarFunction scene_info() { return {"scene_info", 1, 1, 0, info}; }

}  // namespace scene::sql
