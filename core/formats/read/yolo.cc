#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/formats/read/json_file.h"
#include "core/formats/read/yolo_layout.h"
#include "core/imaging/outline.h"

namespace scene::formats {
namespace {

// A box may reach past the edge, but not this far: such a file is in pixels.
constexpr double kFarthest = 4;
constexpr double kLargestClass = 1e9;

std::vector<double> numbers_of(std::string_view line) {
  std::vector<double> numbers;
  for (const std::string_view word : words_of(line, " \t")) {
    // Spaces part the values, so a comma inside one is a decimal comma.
    std::string text(word);
    if (!text.ends_with(',')) std::ranges::replace(text, ',', '.');
    const std::optional<double> number = parse_number(text);
    if (!number)
      fail("'", word,
           "' is not a number; a row is a class and its coordinates, with spaces between");
    numbers.push_back(*number);
  }
  return numbers;
}

DatasetObject parse_row(std::string_view line, const YoloLayout& layout) {
  std::vector<double> values = numbers_of(line);
  if (values[0] < 0 || values[0] > kLargestClass || values[0] != std::floor(values[0])) {
    fail("the class, ", values[0], ", is not a whole number from 0");
  }
  const auto number = static_cast<int64_t>(values[0]);
  values.erase(values.begin());
  if (values.size() < 4)
    fail("a row needs a class and four coordinates, and this has ", values.size());
  DatasetObject object;
  if (layout.keypoint_values > 0 && values.size() > 5) {
    if (values.size() - 4 != layout.keypoint_values &&
        values.size() - 5 != layout.keypoint_values) {
      fail("kpt_shape calls for ", layout.keypoint_values,
           " values after the box, and this row has ", values.size() - 4);
    }
    const auto end = values.begin() + 4 + static_cast<ptrdiff_t>(layout.keypoint_values);
    object.attributes = attributes_text({{"yolo_keypoints", std::vector(values.begin() + 4, end)}});
    values.erase(values.begin() + 4, end);
  }

  if (values.size() % 2 == 1) {
    object.score = values.back();
    values.pop_back();
  }
  if (std::ranges::any_of(values, [](double value) { return std::abs(value) > kFarthest; })) {
    fail("the values must be fractions of the picture's size, from 0 to 1");
  }
  if (values.size() == 4) {
    object.box = {values[0] - values[2] / 2, values[1] - values[3] / 2, values[2], values[3]};
  } else {
    std::vector<Polygon> polygons(1);
    for (size_t i = 0; i < values.size(); i += 2)
      polygons[0].emplace_back(values[i], values[i + 1]);
    object.box = bounds_of(polygons);
    object.polygon = polygons_to_json(polygons);
  }
  const auto name = layout.names.find(number);
  object.label = name == layout.names.end() ? std::to_string(number) : name->second;
  if (name == layout.names.end() && !layout.names.empty()) {
    add_flaw(object.flaw, concat("class ", number, " has no name, so its number is its label"));
  }
  return object;
}

// Such a class has its number for a name, and keeps that number on export.
void add_unnamed_classes(Dataset& dataset) {
  std::set<std::string> named;
  for (const DatasetLabel& label : dataset.labels) named.insert(label.name);
  std::set<int64_t> unnamed;
  for (const DatasetImage& image : dataset.images) {
    for (const DatasetObject& object : image.objects) {
      if (!named.contains(object.label)) unnamed.insert(std::stoll(object.label));
    }
  }
  for (const int64_t number : unnamed) dataset.labels.push_back({std::to_string(number), number});
}

std::vector<Dataset> read_yolo(const Input& input, const std::vector<fs::path>& found) {
  YoloLayout layout = yolo_layout(input, found);
  std::vector<Dataset> datasets(1);
  Dataset& dataset = datasets.front();
  dataset.origin = layout.origin;
  dataset.flaws = layout.flaws;
  dataset.attributes = attributes_text(layout.pose);
  if (layout.names.empty())
    dataset.flaws.emplace_back("no class names were found, so the numbers are the labels");
  for (const auto& [number, name] : layout.names) dataset.labels.push_back({name, number});
  dataset.missing_splits = layout.missing_splits;
  dataset.class_list = layout.class_list;
  dataset.split_lists = layout.split_lists;
  dataset.images = std::move(layout.images);
  input.job->run("reading annotations", dataset.images.size(), [&](size_t index) {
    DatasetImage& image = dataset.images[index];
    if (!image.file.empty()) image.objects = read_label_file(image.file, layout);
  });
  add_unnamed_classes(dataset);
  return datasets;
}

}  // namespace

std::vector<DatasetObject> read_label_file(const fs::path& file, const YoloLayout& layout) {
  std::vector<DatasetObject> objects;
  const std::string text = read_text(file);
  size_t number = 0;
  for (const std::string_view line : lines_of(text)) {
    ++number;
    try {
      if (!line.empty() && !line.starts_with('#'))
        objects.emplace_back(parse_row(line, layout)).place = number;
    } catch (const Error& error) {
      fail("'", file.string(), "', line ", number, ": ", error.what());
    }
  }
  return objects;
}

const Reader kYoloReader{"yolo", find_yolo, read_yolo};

}  // namespace scene::formats
