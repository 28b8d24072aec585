#pragma once

#include <map>

#include "core/formats/dataset.h"
#include "core/patch/text.h"

namespace scene::patch {

namespace fs = std::filesystem;

// Paths are absolute.
struct FileChange {
  fs::path path;
  // Nothing if the file is removed, or only moved.
  std::optional<std::string> content;
  // The digest that it must still have. Nothing if it must not exist.
  std::optional<uint64_t> was;
  // The file whose bytes it gets.
  fs::path moved_from = {};
};

// Gathers what is to change in a data set's folder. It only reads.
class Files {
 public:
  explicit Files(const fs::path& folder) : folder_(fs::canonical(folder)) {}

  // Whether the file lies in the folder once links are followed, and whether its name does.
  bool holds(const fs::path& file) const;
  bool holds_name(const fs::path& file) const;

  // One that does not exist is empty. Fails if the folder does not hold it.
  Text& edit(const fs::path& file);
  // These two pass over a file that is gone, since an earlier run may have been stopped.
  void move(const fs::path& from, const fs::path& to);
  void remove(const fs::path& file);

  // In an order in which they can be stopped at any point, and worked out again.
  std::vector<FileChange> changes() const;

 private:
  void require(bool is_held, const fs::path& file) const;

  fs::path folder_;
  std::map<fs::path, Text> texts_;
  std::vector<fs::path> order_;
  std::map<fs::path, fs::path> moves_;
  std::map<fs::path, uint64_t> removals_;
};

}  // namespace scene::patch
