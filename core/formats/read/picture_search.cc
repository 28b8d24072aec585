#include "core/formats/read/picture_search.h"

#include <algorithm>

#include "core/formats/files.h"

namespace scene::formats {
namespace {

// Where data sets usually keep their pictures, the likeliest first.
std::vector<fs::path> usual_roots(const fs::path& file) {
  const std::string stem = file.stem().string();
  const std::string suffix = stem.substr(stem.rfind('_') + 1);
  const std::string split = split_in_name(stem);
  std::vector<std::string> folders{
      suffix, "images/" + suffix, split, "images/" + split, split + "/images", ""};
  folders.insert(folders.end(), kPictureFolders.begin(), kPictureFolders.end());
  folders.insert(folders.end(), {"data", "input_images", stem + "/data"});
  std::vector<fs::path> roots;
  for (const fs::path& base : {file.parent_path(), file.parent_path().parent_path()}) {
    for (const std::string& folder : folders)
      roots.push_back(portable_path(base.string() + "/" + folder));
  }
  return roots;
}

// The usual folder that has most of the pictures.
fs::path find_image_root(const Dataset& dataset, PictureSearch& search) {
  constexpr size_t kProbes = 50;
  fs::path best = dataset.origin.parent_path();
  size_t most = 0;
  for (const fs::path& root : usual_roots(dataset.origin)) {
    size_t found = 0;
    for (size_t i = 0; i < dataset.images.size(); i += dataset.images.size() / kProbes + 1)
      found += search.below(root, dataset.images[i].name).empty() ? 0 : 1;
    if (found > most) std::tie(most, best) = std::tie(found, root);
  }
  return best;
}

}  // namespace

fs::path PictureSearch::at(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_regular_file(file, ignored)) return file;
  const auto [entry, is_new] = listings_.try_emplace(file.parent_path().string());
  auto& listing = entry->second;
  if (is_new) {
    for (const fs::path& other : fs::directory_iterator(file.parent_path(), ignored)) {
      if (is_picture(other)) listing.emplace(lower_case(other.stem().string()), other);
    }
  }
  const bool has_ending = is_picture(file);
  fs::path found;
  for (auto [other, end] =
           listing.equal_range(lower_case((has_ending ? file.stem() : file.filename()).string()));
       other != end; ++other) {
    if (has_ending && !has_extension(other->second, lower_case(file.extension().string())))
      continue;
    if (!found.empty()) return {};
    found = other->second;
  }
  return found;
}

fs::path PictureSearch::below(const fs::path& root, const fs::path& name) {
  constexpr int kDeepest = 64;
  if (name.empty() || std::distance(name.begin(), name.end()) > kDeepest) return {};
  const bool foreign =
      name.is_absolute() || *name.begin() == ".." || name.begin()->string().ends_with(':');
  for (auto first = name.begin(); first != name.end(); ++first) {
    fs::path rest;
    for (auto part = first; part != name.end(); ++part) rest /= *part;
    if (rest.is_absolute() || *first == "..") continue;
    if (fs::path found = at(root / rest); !found.empty() || !foreign) return found;
  }
  return {};
}

void locate_pictures(Dataset& dataset, const Input& input) {
  PictureSearch search;
  const fs::path root = input.image_root ? *input.image_root : find_image_root(dataset, search);
  std::string split = split_in_name(dataset.origin.stem().string());
  if (split.empty()) {
    split = split_in_folders(dataset.origin.parent_path().lexically_relative(
        is_below(dataset.origin, input.folder) ? input.folder.parent_path()
                                               : dataset.origin.parent_path().parent_path()));
  }
  for (DatasetImage& image : dataset.images) {
    image.stated_name = image.name;
    image.picture = search.below(root, image.name);
    if (!image.picture.empty()) image.name = name_below(image.picture, root);
    if (image.split.empty())
      image.split = split.empty() ? split_in_folders(fs::path(image.name).parent_path()) : split;
    input.job->checkpoint();
  }
}

std::vector<Dataset> read_and_locate(const Input& input, const std::vector<fs::path>& files,
                                     Dataset (*read)(const fs::path& file, Job& job)) {
  std::vector<Dataset> datasets;
  for (const fs::path& file : files) {
    Dataset& dataset = datasets.emplace_back(read(file, *input.job));
    dataset.origin = file;
    locate_pictures(dataset, input);
  }
  return datasets;
}

}  // namespace scene::formats
