// Which JSON files are COCO's, and which of them a results file belongs to.
#include <algorithm>

#include "core/formats/read/coco_file.h"
#include "core/formats/read/picture_search.h"

namespace scene::formats {
namespace {

bool is_json(const fs::path& file) { return has_extension(file, ".json"); }

bool is_coco_dataset(const fs::path& file) {
  const std::string opening = json_opening(file, 1 << 20);
  const auto has = [&](std::string_view key) { return opening.contains(key); };
  return !opens_a_list(opening) &&
         ((has("\"images\"") && (has("\"file_name\"") || has("\"coco_url\""))) ||
          (has("\"annotations\"") && has("\"image_id\"")) ||
          (has("\"categories\"") && has("\"licenses\"")));
}

bool is_coco_results(const fs::path& file) {
  const std::string opening = json_opening(file);
  return opens_a_list(opening) && opening.contains("\"image_id\"") && opening.contains("\"score\"");
}

// The one among the files that lists every image of the results. If several do, the split decides.
std::optional<CocoFile> fitting_file(const CocoFile& results, const fs::path& results_file,
                                     std::vector<fs::path> files, Job& job) {
  std::erase_if(files, [](const fs::path& file) {
    return !fs::is_regular_file(file) || !is_coco_dataset(file);
  });
  const auto split_of = [](const fs::path& file) { return split_in_name(file.stem().string()); };
  if (const std::string split = split_of(results_file); !split.empty()) {
    std::erase_if(files, [&](const fs::path& file) {
      return !split_of(file).empty() && split_of(file) != split;
    });
  }
  std::optional<CocoFile> fitting;
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    CocoFile candidate(file, CocoFile::Parts::kWithoutObjects, job);
    if (results.objects_on_images_of(candidate) < results.results()) continue;
    fitting.emplace(std::move(candidate));
    names.push_back(file.string());
  }
  if (names.size() > 1) {
    fail(in_quotes(results_file), " holds results that fit several files: ", comma_separated(names),
         R"(; choose one with {"annotations":...})");
  }
  return fitting;
}

CocoFile annotations_of(const CocoFile& results, const fs::path& file, const Input& input) {
  if (input.annotations) return {*input.annotations, CocoFile::Parts::kWithoutObjects, *input.job};
  std::vector<fs::path> beside(fs::directory_iterator(file.parent_path()), {});
  std::erase_if(beside, [](const fs::path& other) { return other.stem().string()[0] == '.'; });
  std::ranges::sort(beside);
  for (const std::vector<fs::path>& files : {beside, input.imported}) {
    if (auto fitting = fitting_file(results, file, files, *input.job)) return std::move(*fitting);
  }
  fail(in_quotes(file), " holds COCO results, and no file beside it or imported earlier lists ",
       R"(all their images; name the one that does with {"annotations":...}, or attach them )",
       R"(to the database's images with {"format":"predictions"})");
}

Dataset read_coco_file(const fs::path& file, const Input& input) {
  const auto located = [&](CocoFile& content) {
    Dataset dataset = std::move(content).link();
    locate_pictures(dataset, input);
    dataset.origin = file;
    return dataset;
  };
  CocoFile content(file, CocoFile::Parts::kAll, *input.job);
  if (!content.is_results() || content.results() == 0) return located(content);
  CocoFile annotations = annotations_of(content, file, input);
  annotations.take_objects_of(content);
  return located(annotations);
}

std::vector<Dataset> read_coco(const Input& input, const std::vector<fs::path>& found) {
  std::vector<Dataset> datasets;
  datasets.reserve(found.size());
  for (const fs::path& file : found) datasets.push_back(read_coco_file(file, input));
  return datasets;
}

}  // namespace

const Reader kCocoReader{
    .name = "coco",
    .find = [](const Input& input) { return input.files_where(is_coco_dataset); },
    .read = read_coco,
    .find_as_last_resort =
        [](const Input& input) {
          return input.files_where(input.is_folder() ? is_coco_results : is_json);
        }};

}  // namespace scene::formats
