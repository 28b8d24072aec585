#include <mutex>

#include "core/base/error.h"
#include "extension/binding/barrier.h"
#include "extension/functions/functions.h"
#include "sqlite_scene.h"

SQLITE_EXTENSION_INIT1

namespace scene::sql {
namespace {

// Restricted leaves out what a stored view may not call either: reading files, training, writing.
enum class Access : bool { kRestricted, kFull };

void register_functions(sqlite3* db, Access access) {
  if (sqlite3_libversion_number() < 3'040'000)
    fail("SQLite 3.40 or later is needed, and this is ", sqlite3_libversion());
  const auto check = [db](int code) {
    if (code != SQLITE_OK) throw SqliteError(code, sqlite3_errmsg(db));
  };
  const auto connection = std::make_shared<Connection>(db);
  for (const auto& describe : {scene_backbone, scene_crop, scene_digest, scene_draw, scene_info,
                               scene_init, scene_iou, scene_report, scene_train, scene_version}) {
    const ScalarFunction function = describe();
    if (access == Access::kFull || (function.flags & SQLITE_DIRECTONLY) == 0)
      check(register_scalar_function(connection, function));
  }
  for (const auto& describe : {scene_average_precision, scene_roc_auc}) {
    check(register_aggregate_function(db, describe()));
  }
  for (const auto& describe :
       {scene_audit,      scene_compare,     scene_embed,       scene_evaluate,  scene_export,
        scene_groups,     scene_histogram,   scene_mixture,     scene_neighbors, scene_next,
        scene_patch,      scene_pending,     scene_posterior,   scene_presence,  scene_proposals,
        scene_read,       scene_read_counts, scene_rescore,     scene_review,    scene_search,
        scene_similar,    scene_split,       scene_topic_links, scene_topics,    scene_vectors,
        scene_weaknesses, scene_words}) {
    TableFunction function = describe();
    if (access == Access::kFull || !function.direct_only)
      check(register_table_function(connection, std::move(function)));
  }
  check(sqlite3_scene_progress(db, nullptr, nullptr));
  check(sqlite3_scene_picture_folder(db, access == Access::kFull ? "/" : nullptr));
}

int enter(sqlite3* db, char** message, const sqlite3_api_routines* api, Access access) {
  static std::once_flag first_host;
  std::call_once(first_host, [api] { SQLITE_EXTENSION_INIT2(api); });
  // There is one table of routines a process. Another SQLite's would crash on our connections.
  if (api != sqlite3_api) {
    *message = api->mprintf(
        "sqlite-scene: another copy of SQLite in this process has loaded it already; use one "
        "copy, such as either sqlite3 or apsw in Python");
    return SQLITE_ERROR;
  }
  return guarded("sqlite-scene", *message, [&] { register_functions(db, access); });
}

}  // namespace
}  // namespace scene::sql

__attribute__((visibility("default"))) int sqlite3_scene_init(sqlite3* db, char** message,
                                                              const sqlite3_api_routines* api) {
  return scene::sql::enter(db, message, api, scene::sql::Access::kFull);
}

__attribute__((visibility("default"))) int sqlite3_scene_restricted_init(
    sqlite3* db, char** message, const sqlite3_api_routines* api) {
  return scene::sql::enter(db, message, api, scene::sql::Access::kRestricted);
}
