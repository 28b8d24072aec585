#pragma once

#include "core/patch/format.h"

namespace scene::patch {

// Renames classes and adds the new ones, in data.yaml or in a file with a name on each line.
// Returns the numbers that the added ones get. It adds none if the file is in a form in which that
// would not be safe.
std::map<std::string, int64_t> patch_class_list(Draft& draft);

}  // namespace scene::patch
