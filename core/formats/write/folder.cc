// <split>/<class>/<picture>, as torchvision's ImageFolder and Ultralytics' classifiers read them.
#include "core/formats/write/paths.h"
#include "core/formats/write/stored_json.h"

namespace scene::writers {
namespace {

Export write_class_folders(const Dataset& dataset, Job& job) {
  Export result;
  Paths paths(Paths::Distinct::kNames, result.losses);
  Paths classes(Paths::Distinct::kNames, result.losses);
  std::map<std::string, std::string> folders;
  const auto splits = split_names(dataset);
  write_images(dataset, job, [&](const DatasetImage& image) {
    fs::path folder = splits.at(image.split);
    bool has_class = false;
    for (const DatasetObject& object : image.objects) {
      if (object.box || std::exchange(has_class, true)) {
        ++result.losses[object.box ? "Regions, left out" : "Tags after an image's first, left out"];
        continue;
      }
      const auto [entry, is_new] = folders.try_emplace(object.label);
      if (is_new) entry->second = classes.add_folder(object.label);
      folder /= entry->second;
    }
    if (!has_class) ++result.losses["Images without a tag, written into no class's folder"];
    const fs::path name = image.picture.empty() ? fs::path(image.name) : image.picture;
    result.picture_paths.push_back(paths.add(folder / name.filename()));
  });
  if (folders.empty()) fail("class folders hold tags, and no chosen image has one");
  return result;
}

}  // namespace

const Writer kFolderWriter{"folder", write_class_folders};

}  // namespace scene::writers
