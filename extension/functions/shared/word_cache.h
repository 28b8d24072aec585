#pragma once

#include "core/features/words/codebook.h"
#include "extension/store/connection.h"

namespace scene::sql {

// Finds each picture's words once for a connection.
words::WordSource cached_words(Connection& connection, Job& job);

}  // namespace scene::sql
