#include "core/merge/folders.h"

#include <algorithm>
#include <array>

#include "core/formats/files.h"
#include "core/formats/read/picture_search.h"

namespace scene::merge {
namespace {

namespace fs = std::filesystem;

// A layout declares such folders by their names. Any other, such as a class's, comes and goes.
bool is_part_of_layout(const fs::path& name) {
  constexpr std::array kNames{"labels", "annotations", "masks", "segmentationclass"};
  return std::ranges::contains(kNames, formats::lower_case(name.string())) ||
         std::ranges::contains(formats::kPictureFolders, name.string()) ||
         !formats::split_in_folders(name).empty();
}

bool leads_nowhere(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) && !fs::exists(path, ignored);
}

// Hidden files do not count, since a mount point often has one.
bool has_files(const fs::path& folder) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(error) || entry->is_symlink(error)) {
      return true;
    }
  }
  return false;
}

fs::path obstacle_in(fs::path folder) {
  fs::path declared;
  for (std::error_code ignored; folder.has_relative_path() && !fs::exists(folder, ignored);
       folder = folder.parent_path()) {
    if (leads_nowhere(folder)) return folder;
    if (is_part_of_layout(folder.filename())) declared = folder;
  }
  return declared.empty() && !has_files(folder) ? folder : declared;
}

}  // namespace

Folders::Folders(const fs::path& origin)
    : root_(fs::is_directory(origin) ? origin : origin.parent_path()),
      prefix_((root_ / "").string()) {}

std::string Folders::remembered_path(const fs::path& file) const {
  const std::string& whole = file.native();
  if (whole.starts_with(prefix_) && !whole.contains("/.")) return whole.substr(prefix_.size());
  // A sibling of the folder moves with it too, as COCO's pictures do with its annotations.
  const fs::path normal = file.lexically_normal();
  return (formats::is_below(normal, root_.parent_path()) ? normal.lexically_relative(root_)
                                                         : normal)
      .string();
}

fs::path Folders::path_of(const std::string& remembered) const {
  return remembered.empty() ? fs::path() : (root_ / remembered).lexically_normal();
}

bool Folders::exists(const std::string& remembered) const {
  std::error_code ignored;
  return !remembered.empty() && fs::exists(root_ / remembered, ignored);
}

std::string Folders::obstacle_to(const std::string& remembered) {
  if (remembered.empty()) return {};
  const fs::path file = path_of(remembered);
  if (leads_nowhere(file)) return remembered;
  const auto [entry, is_new] = obstacles_.try_emplace(file.parent_path().string());
  if (is_new) entry->second = remembered_path(obstacle_in(file.parent_path()));
  return entry->second;
}

}  // namespace scene::merge
