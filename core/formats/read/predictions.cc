// A detector's output, for the images and labels that the database has.
#include "core/formats/read/coco_file.h"
#include "core/formats/read/yolo_config.h"
#include "core/formats/read/yolo_layout.h"

namespace scene::formats {
namespace {

bool is_text(const fs::path& file) { return has_extension(file, ".txt") && !is_name_list(file); }

// Ultralytics' save_txt: a file for each picture, under its stem.
Dataset read_texts(const std::vector<fs::path>& files, Job& job) {
  Dataset dataset;
  dataset.images.resize(files.size());
  job.run("reading annotations", files.size(), [&](size_t index) {
    DatasetImage& image = dataset.images[index];
    image.name = stem_of(files[index]);
    image.normalised = true;
    image.objects = read_label_file(files[index], {});
  });
  return dataset;
}

Dataset read_results_file(const Input& input, const fs::path& file) {
  if (!has_extension(file, ".json")) return std::move(kCsvReader.read(input, {file}).front());
  CocoFile content(file, CocoFile::Parts::kAll, *input.job);
  return content.is_results() ? std::move(content).by_image_ids() : std::move(content).link();
}

// JSON comes first, since Ultralytics may leave the scores out of the text files beside it.
std::vector<fs::path> find_predictions(const Input& input) {
  const auto is_results = [](const fs::path& file) { return opens_a_list(json_opening(file)); };
  if (std::vector<fs::path> found = input.files_where(is_results); !found.empty()) return found;
  if (std::vector<fs::path> found = input.files_where(is_text); !found.empty()) return found;
  return kCsvReader.find(input);
}

std::vector<Dataset> read_predictions(const Input& input, const std::vector<fs::path>& found) {
  const bool are_texts = is_text(found.front());
  if (!are_texts && found.size() > 1) {
    fail(in_quotes(input.path), " holds several files of predictions, such as ",
         in_quotes(found[0]), " and ", in_quotes(found[1]), "; name one");
  }
  Dataset read =
      are_texts ? read_texts(found, *input.job) : read_results_file(input, found.front());
  std::vector<Dataset> datasets(1);
  Dataset& dataset = datasets.front();
  dataset.origin = are_texts ? input.path : found.front();
  dataset.images = std::move(read.images);
  for (DatasetImage& image : dataset.images) {
    // Without a score, a detection would pass for the truth.
    for (DatasetObject& object : image.objects) object.score = object.score.value_or(1);
  }
  within([&] { attach(dataset, input.corpus(), *input.job); }, "the predictions in ",
         in_quotes(dataset.origin));
  return datasets;
}

}  // namespace

const Reader kPredictionsReader{"predictions", find_predictions, read_predictions};

}  // namespace scene::formats
