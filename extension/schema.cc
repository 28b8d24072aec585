#include "extension/schema.h"

#include "core/base/error.h"
#include "extension/schema_sql.h"

namespace scene::sql {
namespace {

constexpr int64_t kSchemaVersion = 1;

}  // namespace

bool has_schema(sqlite3* db) {
  return Statement(db, "SELECT 1 FROM main.sqlite_schema WHERE name = 'scene_meta'").step();
}

int64_t create_schema(sqlite3* db) {
  if (!has_schema(db)) {
    execute(db, "SAVEPOINT scene_init");
    try {
      execute(db, kSchemaSql);
      execute(db, "RELEASE scene_init");
    } catch (...) {
      // After some errors SQLite has rolled back already, and this fails harmlessly.
      sqlite3_exec(db, "ROLLBACK TO scene_init; RELEASE scene_init", nullptr, nullptr, nullptr);
      throw;
    }
  }
  return open_snapshot(db).integer(0);
}

Statement open_snapshot(sqlite3* db) {
  if (!has_schema(db)) fail("this database has no scene tables; run SELECT scene_init() first");
  Statement version(db, "SELECT value FROM main.scene_meta WHERE key = 'schema_version'");
  if (!version.step()) fail("scene_meta has no schema_version");
  if (version.integer(0) != kSchemaVersion) {
    fail("the database has schema version ", version.text(0), ", and this release reads version ",
         kSchemaVersion, "; a newer sqlite-scene is needed");
  }
  return version;
}

}  // namespace scene::sql
