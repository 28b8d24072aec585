#pragma once

#include <memory>

#include "core/merge/memory.h"
#include "extension/binding/statement.h"

namespace scene::sql {

// It reads one state of the database. One without tables, or with those of schema 1, knows nothing.
std::unique_ptr<merge::Memory> memory_of(sqlite3* db);

// The paths of the data sets that were imported, each with its digest. Empty without tables.
std::map<std::string, std::string> imported_origins(sqlite3* db);

}  // namespace scene::sql
