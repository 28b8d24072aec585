#include "core/base/error.h"
#include "extension/barrier.h"
#include "extension/functions/functions.h"

SQLITE_EXTENSION_INIT1

namespace scene::sql {
namespace {

void register_functions(sqlite3* db) {
  if (sqlite3_libversion_number() < 3'040'000)
    fail("SQLite 3.40 or later is needed, and this is ", sqlite3_libversion());
  const auto check = [db](int code) {
    if (code != SQLITE_OK) throw SqliteError(code, sqlite3_errmsg(db));
  };
  const auto connection = std::make_shared<Connection>(db);
  for (const auto& describe : {scene_crop, scene_draw, scene_info, scene_init, scene_iou,
                               scene_report, scene_train, scene_version}) {
    check(register_scalar_function(connection, describe()));
  }
  for (const auto& describe : {scene_average_precision, scene_roc_auc}) {
    check(register_aggregate_function(db, describe()));
  }
  for (const auto& describe :
       {scene_audit, scene_evaluate, scene_export, scene_histogram, scene_mixture, scene_neighbors,
        scene_posterior, scene_presence, scene_proposals, scene_read, scene_read_counts,
        scene_rescore, scene_similar, scene_topic_links, scene_topics, scene_words}) {
    check(register_table_function(connection, describe()));
  }
}

}  // namespace
}  // namespace scene::sql

extern "C" __attribute__((visibility("default"))) int sqlite3_scene_init(
    sqlite3* db, char** message, const sqlite3_api_routines* api) {
  SQLITE_EXTENSION_INIT2(api);
  return scene::sql::guarded("sqlite-scene", *message,
                             [db] { scene::sql::register_functions(db); });
}
