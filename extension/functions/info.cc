#include "core/models/tagger/tagger.h"
#include "extension/functions/functions.h"
#include "extension/store/stored_model.h"

namespace scene::sql {
namespace {

Value info(Connection& connection, const Arguments& arguments) {
  const StoredModel stored = load_model(connection, arguments, StoredModel::kAny);
  if (stored.tagger) return tagging::describe(*stored.tagger);
  if (stored.backbone) return backbone::describe(*stored.backbone).dump();
  if (stored.codebook) return words::describe(*stored.codebook);
  return stored.model ? vsim::describe(*stored.model) : counts::describe(*stored.of_counts);
}

}  // namespace

ScalarFunction scene_info() { return {"scene_info", 1, 1, 0, info}; }

}  // namespace scene::sql
