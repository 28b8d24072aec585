#include "core/patch/moves.h"

#include "core/base/hash.h"
#include "core/formats/files.h"

namespace scene::patch {
namespace {

// The innermost folder above the file that is named for the split, or nothing.
fs::path folder_of_split(const fs::path& file, const std::string& split) {
  fs::path folder = file.parent_path();
  while (folder.has_relative_path() && formats::split_in_folders(folder.filename()) != split)
    folder = folder.parent_path();
  return folder.has_relative_path() && !split.empty() ? folder : fs::path();
}

bool are_inside(std::initializer_list<fs::path> files, const Draft& draft) {
  return std::ranges::all_of(
      files, [&](const fs::path& file) { return file.empty() || draft.files.holds_name(file); });
}

}  // namespace

bool remove_image(const ImageChange& image, Draft& draft) {
  if (!are_inside({image.file, image.picture}, draft)) {
    image.pending->problem = kLiesOutside;
    return false;
  }
  draft.files.remove(image.file);
  draft.files.remove(image.picture);
  return true;
}

void remove_own_picture(const ImageChange& image, Draft& draft) {
  if (are_inside({image.picture}, draft)) draft.files.remove(image.picture);
}

SplitFolders::SplitFolders(const formats::Dataset& dataset) {
  std::set<std::pair<fs::path, std::string>> seen;
  for (const formats::DatasetImage& image : dataset.images) {
    for (const fs::path& file : {image.picture, image.file}) {
      if (!seen.emplace(file.parent_path(), image.split).second) continue;
      if (const fs::path folder = folder_of_split(file, image.split); !folder.empty())
        folders_.emplace(std::pair(folder.parent_path(), image.split), folder);
    }
  }
}

fs::path SplitFolders::path_in(const fs::path& file, const std::string& from,
                               const std::string& to) const {
  const fs::path own = folder_of_split(file, from);
  const auto other = folders_.find({own.parent_path(), to});
  return own.empty() || other == folders_.end() ? fs::path()
                                                : other->second / file.lexically_relative(own);
}

void move_image(const ImageChange& image, const fs::path& file, fs::path new_file,
                fs::path new_picture, Draft& draft) {
  const auto is_taken = [&](fs::path path) {
    return !path.empty() && !draft.stems.insert(path.replace_extension()).second;
  };
  const bool is_file_taken =
      new_file.parent_path() != new_picture.parent_path() && is_taken(new_file);
  if (is_taken(new_picture) || is_file_taken) {
    // It is the same in every run, so that one which was stopped can be finished.
    const std::string ending = "_" + hex_of(image.known->key, 6);
    for (fs::path* path : {&new_file, &new_picture}) {
      if (!path->empty())
        path->replace_filename(path->stem().string() + ending + path->extension().string());
    }
  }
  if (!new_file.empty()) draft.files.move(file, new_file);
  if (!new_picture.empty()) draft.files.move(image.picture, new_picture);
}

void move_to_split(const ImageChange& image, const fs::path& file, const SplitFolders& folders,
                   Draft& draft) {
  const std::string split = image.split.value_or("");
  const fs::path new_file = folders.path_in(file, image.known->split, split);
  const fs::path new_picture = folders.path_in(image.picture, image.known->split, split);
  if (new_file.empty() != file.empty() || new_picture.empty() != image.picture.empty()) {
    image.pending->problem = kNoPlaceForSplit;
  } else if (!are_inside({file, image.picture, new_file, new_picture}, draft)) {
    image.pending->problem = kLiesOutside;
  } else {
    move_image(image, file, new_file, new_picture, draft);
  }
}

}  // namespace scene::patch
