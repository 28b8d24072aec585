// The SQL function scene_picture_folder(), below which linked pictures may be read. A host in any
// language names its own by defining the function anew, which no SQL can do.

#include "extension/binding/sqlite_api.h"
#include "sqlite_scene.h"

namespace {

void give_folder(sqlite3_context* call, int /*argc*/, sqlite3_value** /*argv*/) {
  sqlite3_result_text(call, static_cast<const char*>(sqlite3_user_data(call)), -1,
                      SQLITE_TRANSIENT);
}

}  // namespace

int sqlite3_scene_picture_folder(sqlite3* db, const char* folder) {
  if (sqlite3_api == nullptr || db == nullptr) return SQLITE_MISUSE;
  char* kept = folder == nullptr ? nullptr : sqlite3_mprintf("%s", folder);
  if (folder != nullptr && kept == nullptr) return SQLITE_NOMEM;
  return sqlite3_create_function_v2(db, "scene_picture_folder", 0, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                    kept, give_folder, nullptr, nullptr, sqlite3_free);
}
