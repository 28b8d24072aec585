#include "extension/store/schema.h"

#include <functional>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "extension/binding/barrier.h"
#include "schema_sql.h"

namespace scene::sql {
namespace {

constexpr int64_t kSchemaVersion = 2;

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
  // Then it is given a write to stop, and one that needs no schema: that may have to be read anew.
  if (sqlite3_exec(db, sql, nullptr, nullptr, nullptr) == SQLITE_INTERRUPT &&
      sqlite3_get_autocommit(db) == 0)
    sqlite3_exec(db, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr);
}

void run_atomically(sqlite3* db, const std::function<void()>& work) {
  const bool is_outermost = sqlite3_get_autocommit(db) != 0;
  Statement idle_write(db, kIdleWrite);
  try {
    execute(db, "SAVEPOINT scene_init");
    // Only a statement that is under way outlasts a change of the schema, and none may be at the
    // end.
    idle_write.step();
    work();
    idle_write = Statement(db, kIdleWrite);
    execute(db, "RELEASE scene_init");
  } catch (...) {
    // Releasing the outermost savepoint is a commit, which a reader's lock can refuse.
    roll_back(db, idle_write,
              is_outermost ? "ROLLBACK" : "ROLLBACK TO scene_init; RELEASE scene_init");
    throw;
  }
}

// Lets the definitions of tables be edited, also where the host has made SQLite defensive.
class EditableSchema {
 public:
  explicit EditableSchema(sqlite3* db)
      : db_(db),
        was_defensive_(exchange(SQLITE_DBCONFIG_DEFENSIVE, 0)),
        was_writable_(exchange(SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1)) {}
  EditableSchema(const EditableSchema&) = delete;
  EditableSchema& operator=(const EditableSchema&) = delete;
  ~EditableSchema() {
    exchange(SQLITE_DBCONFIG_WRITABLE_SCHEMA, was_writable_);
    exchange(SQLITE_DBCONFIG_DEFENSIVE, was_defensive_);
  }

 private:
  int exchange(int setting, int value) {
    int old = 0;
    sqlite3_db_config(db_, setting, -1, &old);
    sqlite3_db_config(db_, setting, value, nullptr);
    return old;
  }

  sqlite3* db_;
  int was_defensive_;
  int was_writable_;
};

void add_picture_digests(sqlite3* db) {
  Statement picture(db, "SELECT image_id, data FROM main.scene_pixels ORDER BY 1");
  Statement insert(db, "INSERT INTO main.scene_picture(image_id, digest) VALUES (?, ?)");
  while (picture.step())
    insert.start({picture.integer(0), hex_of(hash_of(picture.bytes(1)))}).step();
}

void migrate_to_2(sqlite3* db) {
  execute(db, kMigration2TriggersSql);
  execute(db, kRecordsSql);
  {
    const EditableSchema editable(db);
    execute(db, kMigration2TablesSql);
  }
  add_picture_digests(db);
  execute(db, kMigration2RowsSql);
  execute(db, kTriggersSql);
}

}  // namespace

bool has_schema(sqlite3* db) {
  return Statement(db, "SELECT 1 FROM main.sqlite_schema WHERE name = 'scene_meta'").step();
}

bool has_review_tables(sqlite3* db) {
  return Statement(db, "SELECT 1 FROM main.sqlite_schema WHERE name = 'scene_finding'").step();
}

int64_t create_schema(sqlite3* db) {
  if (!has_schema(db)) {
    run_atomically(db, [db] {
      for (const char* script : {kTablesSql, kRecordsSql, kTriggersSql, kReviewSql})
        execute(db, script);
    });
  }
  if (schema_version(db) == 1 || !has_review_tables(db)) {
    try {
      run_atomically(db, [db] {
        // Another connection may have been quicker.
        if (schema_version(db) == 1) migrate_to_2(db);
        if (!has_review_tables(db)) execute(db, kReviewSql);
      });
    } catch (const SqliteError& error) {
      // A file that cannot be written still answers in its own version.
      if (error.code() % 256 != SQLITE_READONLY) throw;
    }
  }
  return schema_version(db);
}

int64_t schema_version(sqlite3* db) { return open_snapshot(db).integer(0); }

Statement open_snapshot(sqlite3* db) {
  if (!has_schema(db)) fail("this database has no scene tables; run SELECT scene_init() first");
  Statement version(db, "SELECT value FROM main.scene_meta WHERE key = 'schema_version'");
  if (!version.step()) fail("scene_meta has no schema_version");
  if (version.integer(0) < 1 || version.integer(0) > kSchemaVersion) {
    fail("the database has schema version ", version.text(0),
         ", and this release reads up to version ", kSchemaVersion,
         "; a newer sqlite-scene is needed");
  }
  return version;
}

}  // namespace scene::sql
