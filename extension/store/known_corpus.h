#pragma once

#include "core/formats/read/attach.h"
#include "extension/binding/statement.h"

namespace scene::sql {

// Empty if the database has no scene tables.
formats::KnownCorpus known_corpus(sqlite3* db);

}  // namespace scene::sql
