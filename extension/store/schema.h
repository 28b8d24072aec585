#pragma once

#include "extension/binding/statement.h"

namespace scene::sql {

bool has_schema(sqlite3* db);

// Creates the schema, wholly or not at all, unless it is there. Returns its version.
int64_t create_schema(sqlite3* db);

// Checks that the schema is there. While the result lives, every statement reads the same state of
// the database, whatever other connections write.
Statement open_snapshot(sqlite3* db);

}  // namespace scene::sql
