#pragma once

#include <string>

#include "core/formats/dataset.h"

namespace scene::formats {

// A picture that stays in its file. It comes from a database, which anyone may have written.
struct Link {
  uint64_t digest = 0;
  fs::path path;
  // From the database's folder. It finds the file when the two have moved together.
  fs::path relative_path;
};

// The bytes of the file that has the link's digest. Only regular files below `allowed_folder` are
// opened, and none if that is empty. Fails, naming the file, if it has changed or gone.
std::string read_link(const Link& link, const fs::path& database_folder,
                      const fs::path& allowed_folder);

}  // namespace scene::formats
