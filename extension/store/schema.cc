#include "extension/store/schema.h"

#include "core/base/error.h"
#include "extension/binding/barrier.h"
#include "schema_sql.h"

namespace scene::sql {
namespace {

constexpr int64_t kSchemaVersion = 1;

// After an interrupt no statement can run, not even ROLLBACK, and the host would be left inside our
// transaction. But SQLite rolls back by itself when a statement that writes is interrupted, so one
// is always kept at hand. This one counts as writing, and changes nothing.
constexpr const char* kIdleWrite = "PRAGMA main.journal_mode";

void roll_back(sqlite3* db, Statement& idle_write, const char* sql) {
  try {
    while (idle_write.step()) continue;
  } catch (const SqliteError&) {  // NOLINT(bugprone-empty-catch): the first failure is reported.
  }
  // If SQLite has rolled back already, this fails harmlessly. A progress handler may stop it too.
  if (sqlite3_exec(db, sql, nullptr, nullptr, nullptr) == SQLITE_INTERRUPT)
    sqlite3_exec(db, kIdleWrite, nullptr, nullptr, nullptr);
}

void run_atomically(sqlite3* db, const char* script) {
  const bool is_outermost = sqlite3_get_autocommit(db) != 0;
  Statement idle_write(db, kIdleWrite);
  try {
    execute(db, "SAVEPOINT scene_init");
    // Only a statement that is under way outlasts a change of the schema, and none may be at the
    // end.
    idle_write.step();
    execute(db, script);
    idle_write = Statement(db, kIdleWrite);
    execute(db, "RELEASE scene_init");
  } catch (...) {
    // Releasing the outermost savepoint is a commit, which a reader's lock can refuse.
    roll_back(db, idle_write,
              is_outermost ? "ROLLBACK" : "ROLLBACK TO scene_init; RELEASE scene_init");
    throw;
  }
}

}  // namespace

bool has_schema(sqlite3* db) {
  return Statement(db, "SELECT 1 FROM main.sqlite_schema WHERE name = 'scene_meta'").step();
}

int64_t create_schema(sqlite3* db) {
  if (!has_schema(db)) run_atomically(db, kSchemaSql);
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
