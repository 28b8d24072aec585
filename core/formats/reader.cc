#include "core/formats/reader.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/error.h"
#include "core/formats/files.h"

namespace scene::formats {
namespace {

constexpr std::array kReaders{&kCocoReader, &kMasksReader, &kYoloReader};

fs::path existing_path(const std::string& path, const char* what) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error) fail("cannot read ", what, "'", path, "': ", error.message());
  if (fs::is_directory(real)) return real;
  // A link to a file stands for that file here, among the pictures beside the link.
  return fs::canonical(fs::absolute(path).parent_path()) / fs::path(path).filename();
}

// Files may use one name for different pictures; their paths then become their names. Files that
// describe the same pictures cannot be combined.
void keep_images_apart(std::vector<Dataset>& datasets, const fs::path& folder) {
  std::map<std::string, std::pair<const Dataset*, const DatasetImage*>> by_name;
  bool names_clash = false;
  for (const Dataset& dataset : datasets) {
    for (const DatasetImage& image : dataset.images) {
      const auto [entry, is_new] = by_name.emplace(image.name, std::pair(&dataset, &image));
      const auto [earlier_dataset, earlier] = entry->second;
      if (is_new || earlier_dataset == &dataset) continue;
      if (image.picture.empty() || earlier->picture.empty() || image.picture == earlier->picture) {
        std::vector<std::string> files;
        for (const Dataset& other : datasets) {
          if (std::ranges::count(other.images, image.name, &DatasetImage::name) > 0) {
            files.push_back(name_below(other.origin, folder));
          }
        }
        fail("several files in '", folder.string(), "' describe the image '", image.name,
             "'; read one of them: ", comma_separated(files));
      }
      names_clash = true;
    }
  }
  for (Dataset& dataset : datasets) {
    for (DatasetImage& image : dataset.images) {
      if (names_clash && !image.picture.empty()) image.name = name_below(image.picture, folder);
    }
  }
}

}  // namespace

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  names.reserve(kReaders.size());
  for (const Reader* reader : kReaders) names.emplace_back(reader->name);
  return names;
}

std::vector<Dataset> read_datasets(const std::string& path, const std::string& format,
                                   const std::optional<std::string>& image_root, Job& job) {
  job.begin("reading annotations", 0);
  Input input;
  input.job = &job;
  input.path = existing_path(path, "");
  input.folder = fs::is_directory(input.path) ? input.path : input.path.parent_path();
  input.files = input.is_folder() ? list_files(input.folder, job) : std::vector{input.path};
  if (image_root) {
    input.image_root = existing_path(*image_root, "image_root ");
    if (!fs::is_directory(*input.image_root))
      fail("image_root '", *image_root, "' is not a folder");
  }

  const Reader* chosen = nullptr;
  std::vector<fs::path> found;
  std::vector<std::string> candidates;
  for (const Reader* reader : kReaders) {
    if (format != "auto" && format != reader->name) continue;
    std::vector<fs::path> files = reader->find(input);
    if (files.empty() && format != "auto" && !input.is_folder()) files = input.files;
    if (files.empty()) continue;
    candidates.push_back(concat(reader->name, " (", name_below(files.front(), input.folder), ")"));
    chosen = reader;
    found = std::move(files);
  }
  if (chosen == nullptr) {
    fail("found no annotations in '", path, "'; looked for ",
         format == "auto" ? comma_separated(format_names()) : format);
  }
  if (candidates.size() > 1) {
    fail("'", path, "' holds several formats: ", comma_separated(candidates),
         R"(; name one file, or give {"format":...})");
  }
  std::vector<Dataset> datasets = chosen->read(input, found);
  keep_images_apart(datasets, input.folder);
  return datasets;
}

}  // namespace scene::formats
