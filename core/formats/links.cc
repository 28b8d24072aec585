#include "core/formats/links.h"

#include "core/base/hash.h"
#include "core/formats/files.h"

namespace scene::formats {

std::string read_link(const Link& link, const fs::path& database_folder,
                      const fs::path& allowed_folder) {
  if (allowed_folder.empty()) {
    fail("the picture ", in_quotes(link.path),
         " is linked, and this host has named no folder from which pictures may be read");
  }
  std::error_code error;
  const fs::path allowed = fs::canonical(allowed_folder, error);
  if (error) fail("cannot read the host's folder of pictures: ", error.message());
  std::vector<fs::path> places{link.path};
  if (!database_folder.empty() && !link.relative_path.empty())
    places.insert(places.begin(), (database_folder / link.relative_path).lexically_normal());
  fs::path changed;
  for (const fs::path& place : places) {
    const fs::path file = fs::canonical(place, error);
    if (error || !is_below(file, allowed) || !fs::is_regular_file(file, error)) continue;
    std::string bytes = read_bytes(file);
    if (hash_of(bytes) == link.digest) return bytes;
    if (changed.empty()) changed = place;
  }
  if (!changed.empty()) {
    fail("the linked picture ", in_quotes(changed),
         " has changed since it was imported; import its data set again");
  }
  // One message for both, so that it tells nothing of the files outside the folder.
  fail("the linked picture ", in_quotes(link.path), " is gone",
       allowed.has_relative_path() ? ", or is outside the folder that this host allows" : "",
       "; put it back, or import its data set again");
}

}  // namespace scene::formats
