#include "core/base/model_blob.h"
#include "core/vsim/training.h"
#include "extension/corpus.h"
#include "extension/functions/functions.h"
#include "extension/stored_model.h"
#include "extension/watched_job.h"

namespace scene::sql {
namespace {

Value train(Connection& connection, const Arguments& arguments) {
  const std::string& kind = arguments.text(0, "the kind of model");
  if (kind != vsim::Model::kKind) fail("unknown kind '", kind, "'; allowed: ", vsim::Model::kKind);
  Options options(arguments.options(1));
  const vsim::Settings settings = vsim::Settings::from(options);
  const Selection selection = Selection::from(options);
  WatchedJob job(connection.db, options.threads());
  options.reject_unknown();
  Corpus corpus(connection.db, selection);
  if (corpus.image_ids().empty())
    fail("nothing to train on: the corpus is empty, or the options choose no image");
  return Blob{encode_model(vsim::train(corpus.all_images(job), corpus.loader(), settings, job))};
}

Value info(Connection& connection, const Arguments& arguments) {
  return vsim::describe(*load_model(connection, arguments).model);
}

}  // namespace

ScalarFunction scene_train() { return {"scene_train", 1, 2, SQLITE_DIRECTONLY, train}; }

ScalarFunction scene_info() { return {"scene_info", 1, 1, 0, info}; }

}  // namespace scene::sql
