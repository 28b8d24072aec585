#pragma once

#include "extension/binding/sqlite_api.h"

// What the statement that has called scene_read will do with the rows, as far as its text shows.
namespace scene::sql {

// It writes, and names scene_import.
bool is_running_an_import(sqlite3* db);

// It is the statement of the manual, perhaps with a condition, so every column goes to the main
// database as it is. SQLite first copies all of them to a temporary file.
bool is_running_a_plain_import(sqlite3* db);

}  // namespace scene::sql
