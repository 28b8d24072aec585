#include "core/formats/read/reader.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "core/base/limits.h"
#include "core/formats/files.h"

namespace scene::formats {
namespace {

// Last resorts are tried in this order.
constexpr std::array kReaders{
    &kCocoReader,       &kCsvReader,   &kCvatReader, &kLabelStudioReader, &kLabelmeJsonReader,
    &kLabelMeXmlReader, &kMasksReader, &kVocReader,  &kYoloReader,        &kFolderReader};

// Files may use one name for different pictures; their paths then become their names. Files that
// describe the same pictures cannot be combined.
void keep_images_apart(std::vector<Dataset>& datasets, const fs::path& folder) {
  std::map<std::string, std::pair<const Dataset*, const DatasetImage*>> by_name;
  bool names_clash = false;
  for (const Dataset& dataset : datasets) {
    for (const DatasetImage& image : dataset.images) {
      const auto [entry, is_new] = by_name.emplace(image.name, std::pair(&dataset, &image));
      const auto [earlier_dataset, earlier] = entry->second;
      if (is_new) continue;
      if (earlier_dataset == &dataset) {
        fail(in_quotes(dataset.origin), " has two images that lead to the picture '", image.name,
             R"('; give the {"image_root":...} below which their paths differ)");
      }
      if (image.picture.empty() || earlier->picture.empty() || image.picture == earlier->picture) {
        std::vector<std::string> files;
        for (const Dataset& other : datasets) {
          if (std::ranges::contains(other.images, image.name, &DatasetImage::name)) {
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

void check_label_count(const Dataset& dataset) {
  std::unordered_set<std::string_view> names;
  const auto add = [&](const std::string& name) {
    if (names.insert(name).second && names.size() > limits::kLabelsInDataset)
      fail(in_quotes(dataset.origin), " has more than the limit of ", limits::kLabelsInDataset,
           " labels");
  };
  for (const DatasetLabel& label : dataset.labels) add(label.name);
  for (const DatasetImage& image : dataset.images) {
    for (const DatasetObject& object : image.objects) add(object.label);
  }
}

Input input_for(const Request& request, Job& job) {
  Input input;
  input.job = &job;
  input.path = existing_path(request.path, "");
  input.folder = fs::is_directory(input.path) ? input.path : input.path.parent_path();
  input.files = input.is_folder() ? list_files(input.folder, job) : std::vector{input.path};
  if (request.image_root) {
    input.image_root = existing_path(*request.image_root, "image_root ");
    if (!fs::is_directory(*input.image_root))
      fail("image_root '", *request.image_root, "' is not a folder");
  }
  if (request.annotations) input.annotations = existing_path(*request.annotations, "annotations ");
  input.imported = request.imported;
  input.corpus = request.corpus;
  return input;
}

struct Choice {
  const Reader* reader;
  std::vector<fs::path> found;
};

Choice choose_reader(const Request& request, const Input& input) {
  const bool is_auto = request.format == "auto";
  std::vector<const Reader*> allowed;
  std::ranges::copy_if(kReaders, std::back_inserter(allowed), [&](const Reader* reader) {
    return is_auto || request.format == reader->name;
  });
  if (request.format == kPredictionsReader.name) allowed = {&kPredictionsReader};
  // Any folder of pictures can be read as one, on request.
  if (request.format == kFolderReader.name) return {&kFolderReader, {}};
  std::vector<Choice> choices;
  std::vector<std::string> described;
  for (const Reader* reader : allowed) {
    std::vector<fs::path> found = reader->find(input);
    if (found.empty()) continue;
    described.push_back(concat(reader->name, " (", name_below(found.front(), input.folder), ")"));
    choices.push_back({reader, std::move(found)});
  }
  if (choices.size() > 1) {
    fail("'", request.path, "' holds several formats: ", comma_separated(described),
         R"(; name one file, or give {"format":...})");
  }
  if (!choices.empty()) return choices.front();
  if (!is_auto && !input.is_folder()) return {allowed.front(), input.files};
  for (const Reader* reader : allowed) {
    if (reader->find_as_last_resort == nullptr) continue;
    if (auto found = reader->find_as_last_resort(input); !found.empty()) return {reader, found};
  }
  fail("found no annotations in '", request.path, "'; looked for ",
       is_auto ? comma_separated(format_names()) : request.format);
}

// As Ultralytics writes them: scores on every row, and no names for the classes.
bool are_bare_predictions(const Dataset& dataset) {
  const auto is_scored = [](const DatasetImage& image) {
    return std::ranges::all_of(image.objects,
                               [](const auto& object) { return object.score.has_value(); });
  };
  const auto is_unnamed = [](const DatasetLabel& label) {
    return label.name == std::to_string(label.number.value_or(-1));
  };
  return !dataset.labels.empty() && std::ranges::all_of(dataset.labels, is_unnamed) &&
         std::ranges::all_of(dataset.images, is_scored);
}

}  // namespace

std::vector<fs::path> Input::files_where(bool (*test)(const fs::path& file), size_t at_most) const {
  std::vector<fs::path> found;
  for (auto file = files.begin(); file != files.end() && found.size() < at_most; ++file) {
    if (test(*file)) found.push_back(*file);
    job->checkpoint();
  }
  return found;
}

fs::path existing_path(const std::string& path, const char* what) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error) fail("cannot read ", what, "'", path, "': ", error.message());
  if (fs::is_directory(real)) return real;
  // A link to a file stands for that file here, among the pictures beside the link.
  return fs::canonical(fs::absolute(path).parent_path()) / fs::path(path).filename();
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  names.reserve(kReaders.size());
  for (const Reader* reader : kReaders) names.emplace_back(reader->name);
  return names;
}

std::vector<Dataset> read_datasets(const Request& request, Job& job) {
  job.begin("reading annotations", 0);
  const Input input = input_for(request, job);
  const auto [reader, found] = choose_reader(request, input);
  std::vector<Dataset> datasets = reader->read(input, found);
  if (request.format == "auto" && reader == &kYoloReader &&
      are_bare_predictions(datasets.front()) && !input.corpus().images.empty()) {
    Request again = request;
    again.format = kPredictionsReader.name;
    return read_datasets(again, job);
  }
  for (Dataset& dataset : datasets) {
    check_label_count(dataset);
    dataset.format = reader->name;
  }
  keep_images_apart(datasets, input.folder);
  if (request.attaches) attach_version(datasets, input.corpus());
  return datasets;
}

}  // namespace scene::formats
