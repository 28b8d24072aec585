// Class folders: a picture's tags and its split are the folders that it is in.
#include "core/formats/files.h"
#include "core/formats/read/picture_search.h"
#include "core/patch/moves.h"

namespace scene::patch {
namespace {

bool can_name_a_class_folder(const std::string& label) {
  constexpr size_t kLongestName = 255;
  return !label.starts_with('.') && label.find_first_of("/\\") == std::string::npos &&
         label.size() <= kLongestName && label != "__MACOSX" &&
         !std::ranges::contains(formats::kPictureFolders, label);
}

// The folders between the data set's and the picture's, with the changes to its tags.
fs::path retagged(const ImageChange& image, const fs::path& below) {
  std::vector<std::string> parts(below.begin(), below.end());
  // Tags are in the order of their folders, and a split's folder comes before one of its name.
  std::vector<size_t> places(image.image->objects.size());
  for (size_t part = parts.size(), tag = places.size(); part-- > 0 && tag > 0;) {
    if (parts[part] == image.image->objects[tag - 1].label) places[--tag] = part;
  }
  std::vector<size_t> vacant;
  for (const auto& [was, now, pending] : image.objects) {
    if (was && !now) parts[vacant.emplace_back(places.at(was->place - 1))].clear();
  }
  if (places.empty()) {
    vacant.push_back(parts.size());
    parts.emplace_back();
  }
  for (const auto& [was, now, pending] : image.objects) {
    if (!now) continue;
    if (!can_name_a_class_folder(now->label)) {
      pending->problem = "its label cannot be the name of a class folder";
    } else if (was) {
      parts[places.at(was->place - 1)] = now->label;
    } else if (vacant.empty()) {
      pending->problem = "a picture can be in only one class folder";
    } else {
      parts[vacant.back()] = now->label;
      vacant.pop_back();
    }
  }
  std::erase(parts, "");
  return joined(parts, "/");
}

void write_folders(Draft& draft) {
  const fs::path& root = draft.dataset.origin;
  const SplitFolders folders(draft.dataset);
  for (const ImageChange& image : draft.images) {
    if (image.deleted) {
      remove_image(image, draft);
      continue;
    }
    fs::path target = image.picture;
    if (!image.objects.empty())
      target =
          root / retagged(image, target.lexically_relative(root).parent_path()) / target.filename();
    if (image.split) {
      const fs::path moved = folders.path_in(target, image.known->split, *image.split);
      if (moved.empty()) image.pending->problem = kNoPlaceForSplit;
      if (!moved.empty()) target = moved;
    }
    if (target == image.picture) continue;
    if (draft.files.holds_name(image.picture) && draft.files.holds_name(target)) {
      move_image(image, {}, {}, target, draft);
    } else {
      image.pass_over(kLiesOutside);
    }
  }
}

}  // namespace

const Format kFolderFormat{.name = "folder", .tags = true, .write = write_folders};

}  // namespace scene::patch
