#pragma once

#include <cstdint>

#include "extension/binding/statement.h"

namespace scene::sql {

bool has_schema(sqlite3* db);
// Those of sql/review.sql, which create_schema() adds to any file that lacks them.
bool has_review_tables(sqlite3* db);

// Creates the schema or brings it up to date, wholly or not at all. Returns its version.
int64_t create_schema(sqlite3* db);

// Fails if there is no schema, or a newer one.
int64_t schema_version(sqlite3* db);

// Checks that the schema is there. While the result lives, every statement reads the same state of
// the database, whatever other connections write. Its one value is the version.
Statement open_snapshot(sqlite3* db);

}  // namespace scene::sql
