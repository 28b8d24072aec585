// A plain folder of pictures. The subfolders that a picture is in are its split and its tags.
#include <algorithm>
#include <map>
#include <set>

#include "core/formats/files.h"
#include "core/formats/read/picture_search.h"

namespace scene::formats {
namespace {

// A folder named train among car and boat is a class.
bool are_splits(const std::set<fs::path>& siblings) {
  const auto named = std::ranges::count_if(
      siblings, [](const fs::path& folder) { return !split_in_folders(folder).empty(); });
  return named > 1 || named == std::ssize(siblings);
}

std::vector<Dataset> read_folder(const Input& input, const std::vector<fs::path>& /*found*/) {
  const std::vector<fs::path> pictures = input.files_where(is_picture);
  if (pictures.empty()) fail("found no pictures in ", in_quotes(input.path));
  std::map<fs::path, std::set<fs::path>> subfolders;
  for (const fs::path& picture : pictures) {
    for (fs::path folder = picture.parent_path(); folder != input.folder;
         folder = folder.parent_path())
      subfolders[folder.parent_path()].insert(folder.filename());
  }
  std::set<fs::path> holds_splits;
  for (const auto& [folder, siblings] : subfolders) {
    if (are_splits(siblings)) holds_splits.insert(folder);
  }
  std::vector<Dataset> datasets(1);
  datasets.front().origin = input.path;
  for (const fs::path& picture : pictures) {
    DatasetImage& image = datasets.front().images.emplace_back();
    image.name = name_below(picture, input.folder);
    image.picture = picture;
    image.split = split_in_folders(input.folder.filename());
    fs::path parent = input.folder;
    for (const fs::path& folder : fs::path(image.name).parent_path()) {
      const bool may_be_split = image.split.empty() && holds_splits.contains(parent);
      if (may_be_split && !split_in_folders(folder).empty()) {
        image.split = split_in_folders(folder);
      } else if (!std::ranges::contains(kPictureFolders, folder.string())) {
        image.objects.emplace_back().label = folder.string();
      }
      parent /= folder;
    }
    input.job->checkpoint();
  }
  return datasets;
}

bool may_hold_annotations(const fs::path& file) {
  constexpr std::array kExtensions{".json", ".jsonl", ".xml", ".csv", ".tsv", ".yaml", ".yml"};
  const std::string folder = lower_case(file.parent_path().filename().string());
  return std::ranges::contains(kExtensions, lower_case(file.extension().string())) ||
         folder == "masks" || folder == "annotations" || folder == "labels" ||
         (has_extension(file, ".txt") && fs::exists(fs::path(file).replace_extension(".jpg")));
}

// Annotations that no reader knows must not be passed over in silence.
std::vector<fs::path> find_bare_pictures(const Input& input) {
  std::vector<fs::path> pictures = input.files_where(is_picture, 1);
  const std::vector<fs::path> unknown = input.files_where(may_hold_annotations, 1);
  if (!pictures.empty() && !unknown.empty() && input.is_folder()) {
    fail(
        "found no annotations in ", in_quotes(input.path), ": '",
        name_below(unknown.front(), input.folder),
        R"(' is in no known format. Name that file to learn more, or read the pictures alone with {"format":"folder"})");
  }
  return pictures;
}

}  // namespace

const Reader kFolderReader{.name = "folder",
                           .find = [](const Input& /*input*/) { return std::vector<fs::path>(); },
                           .read = read_folder,
                           .find_as_last_resort = find_bare_pictures};

}  // namespace scene::formats
