// Label Studio's JSON and JSON-MIN exports. Coordinates are percentages of the picture's size.
#include <map>

#include "core/formats/read/json_file.h"
#include "core/formats/read/label_studio_brush.h"
#include "core/formats/read/picture_search.h"
#include "core/formats/shapes.h"

namespace scene::formats {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    uint8_t byte = 0;
    const bool escaped =
        text[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    decoded += escaped ? static_cast<char>(byte) : text[at];
    at += escaped ? 2 : 0;
  }
  return is_utf8(decoded) ? decoded : std::string(text);
}

// From the address at which Label Studio served the picture.
fs::path name_at(std::string_view address) {
  constexpr std::string_view kLocalFile = "/data/local-files/?d=";
  if (const size_t at = address.find(kLocalFile); at != std::string_view::npos)
    return portable_path(percent_decoded(address.substr(at + kLocalFile.size())));
  const fs::path path = portable_path(percent_decoded(address.substr(0, address.find('?'))));
  return address.contains("/data/upload/") ? path.filename() : path;
}

// The key is the project's choice.
std::string name_in(const Json& data) {
  if (const std::string usual = text_of(member(data, "image")); !usual.empty())
    return name_at(usual).string();
  std::vector<std::string> names;
  for (const Json& value : data) {
    if (const fs::path name = name_at(text_of(value)); is_picture(name)) names.push_back(name);
  }
  if (names.size() != 1) fail("its data must name one picture, and names ", names.size());
  return names.front();
}

// What one control of the labelling page says. Those about one region share an id.
struct Result {
  const Json* entry;
  const Json* value;
  std::string control;
};

bool is_shape(const Json& value) {
  return value.contains("x") || value.contains("points") || value.contains("rle");
}

std::vector<std::string> labels_in(const Json& value, bool of_region) {
  std::vector<std::string> labels;
  for (const auto& item : value.items()) {
    const bool has_labels = of_region ? item.key().ends_with("labels")
                                      : item.key() == "choices" || item.key() == "taxonomy";
    if (!has_labels) continue;
    // An entry of a taxonomy is the path to its label.
    for (const Json& label : item.value())
      labels.push_back(text_of(label.is_array() && !label.empty() ? label.back() : label));
  }
  return labels;
}

void read_shape(const Json& value, const DatasetImage& image, DatasetObject& object) {
  const cv::Point2d percent =
      image.normalised ? cv::Point2d(0.01, 0.01) : cv::Point2d(image.width, image.height) / 100;
  const auto point_at = [&](const char* x, const char* y) {
    return cv::Point2d(number_at(value, x) * percent.x, number_at(value, y) * percent.y);
  };
  const double rotation = number_or_zero(value, "rotation");
  if (rotation != 0 && image.normalised) fail("a rotated shape needs \"original_width\"");
  if (value.contains("rle")) {
    set_mask(object, decode_brush(value["rle"], mask_size(image.width, image.height)));
  } else if (value.contains("points")) {
    Polygon polygon = points_of(value["points"]);
    for (cv::Point2d& point : polygon) point = {point.x * percent.x, point.y * percent.y};
    set_polygons(object, {polygon});
  } else if (value.contains("radiusX")) {
    const cv::Point2d centre = point_at("x", "y");
    const cv::Point2d radius = point_at("radiusX", "radiusY");
    set_polygons(object, {turned(ellipse_outline(centre, radius.x, radius.y), centre, rotation)});
  } else if (value.contains("height")) {
    const cv::Point2d corner = point_at("x", "y");
    const cv::Point2d size = point_at("width", "height");
    set_turned_box(object, {corner.x, corner.y, size.x, size.y}, corner, rotation);
  } else {
    set_points(object, {point_at("x", "y")});
  }
}

// `object` comes with the source and the score that the whole annotation or prediction gives.
void add_region(const std::vector<Result>& results, DatasetObject object, DatasetImage& image) {
  read_shape(*results.front().value, image, object);
  Json attributes;
  for (const auto& [entry, value, control] : results) {
    for (const std::string& label : labels_in(*value, true)) {
      if (object.label.empty()) {
        object.label = label;
      } else {
        attributes["other_labels"].push_back(label);
      }
    }
    for (const char* key : {"choices", "text", "number", "rating", "taxonomy"}) {
      if (value->contains(key)) attributes["attributes"][control] = (*value)[key];
    }
    if (object.score && !member(*entry, "score").is_null())
      object.score = number_at(*entry, "score");
    if (entry->contains("id")) attributes["id"] = (*entry)["id"];
  }
  if (attributes.contains("other_labels"))
    add_flaw(object.flaw, "it has several labels; all but the first are among its attributes");
  object.attributes = attributes_text(attributes);
  image.objects.push_back(std::move(object));
}

void add_results(const std::vector<Result>& results, const DatasetObject& base,
                 DatasetImage& image) {
  std::vector<std::vector<Result>> regions;
  std::map<std::string, size_t> region_by_id;
  for (const Result& result : results) {
    if (is_shape(*result.value)) {
      const std::string id = text_of(member(*result.entry, "id"));
      const size_t region =
          id.empty() ? regions.size() : region_by_id.emplace(id, regions.size()).first->second;
      if (region == regions.size()) regions.emplace_back();
      regions[region].push_back(result);
      continue;
    }
    const std::vector<std::string> tags = labels_in(*result.value, false);
    for (const std::string& tag : tags) image.objects.emplace_back(base).label = tag;
    if (tags.empty()) {
      add_flaw(image.flaw, concat("a result of the type '", text_of(member(*result.entry, "type")),
                                  "' was left out"));
    }
  }
  for (const std::vector<Result>& region : regions) add_region(region, base, image);
}

using ResultSet = std::pair<DatasetObject, std::vector<Result>>;

// The first annotation is the image's own. Further ones, and predictions, get a source.
std::vector<ResultSet> result_sets(const Json& task) {
  std::vector<ResultSet> sets;
  const auto add = [&](const Json& set) -> DatasetObject& {
    auto& [base, results] = sets.emplace_back();
    for (const Json& entry : items_of(set, "result"))
      results.push_back({&entry, &member(entry, "value"), text_of(member(entry, "from_name"))});
    return base;
  };
  for (const bool truth : {true, false}) {
    for (const Json& set :
         items_of(task, task.contains("completions") ? "completions" : "annotations")) {
      if (member(set, "was_cancelled") == true || (member(set, "ground_truth") == true) != truth)
        continue;
      const std::string source = sets.empty() ? "" : concat("annotation ", sets.size() + 1);
      add(set).source = source;
    }
  }
  // An export may list only the predictions' ids.
  for (const Json& set : items_of(task, "predictions")) {
    DatasetObject& base = add(set);
    base.source = text_of(member(set, "model_version"));
    if (base.source.empty()) base.source = "detector";
    base.score = member(set, "score").is_null() ? 1 : number_at(set, "score");
  }
  return sets;
}

// JSON-MIN has the shapes of each control in a list beside the task's data.
std::vector<ResultSet> minimal_result_set(const Json& task) {
  std::vector<Result> results;
  for (const auto& control : task.items()) {
    for (const Json& value : control.value()) {
      if (is_shape(value)) results.push_back({&value, &value, control.key()});
    }
  }
  return {{{}, results}};
}

DatasetImage read_task(const Json& task) {
  const bool is_minimal = !member(task, "data").is_object();
  DatasetImage image;
  image.name = name_in(is_minimal ? task : member(task, "data"));
  if (image.name.empty()) fail("its data names no picture");
  if (task.contains("id")) image.attributes = attributes_text({{"id", task["id"]}});
  const std::vector<ResultSet> sets = is_minimal ? minimal_result_set(task) : result_sets(task);
  for (const auto& [base, results] : sets) {
    for (const Result& result : results) {
      if (image.width > 0 && image.height > 0) break;
      image.width = number_or_zero(*result.entry, "original_width");
      image.height = number_or_zero(*result.entry, "original_height");
    }
  }
  image.normalised = image.width <= 0 || image.height <= 0;
  for (const auto& [base, results] : sets) add_results(results, base, image);
  image.normalised &= std::ranges::any_of(
      image.objects, [](const DatasetObject& object) { return object.box.has_value(); });
  return image;
}

Dataset read_label_studio_file(const fs::path& file, Job& job) {
  Dataset dataset;
  std::map<std::string, size_t> tasks_of_picture;
  const Json rest = read_json(file, [&](const std::string& list, const Json& task) {
    if (!list.empty()) return false;
    DatasetImage image = read_task(task);
    if (++tasks_of_picture[image.name] > 1)
      fail("an earlier entry has the picture '", image.name, "' too; keep one of them");
    dataset.images.push_back(std::move(image));
    job.checkpoint();
    return true;
  });
  if (!rest.is_array() || !rest.empty())
    fail(in_quotes(file), " is not an export of Label Studio: it must be a list of tasks");
  return dataset;
}

bool is_label_studio(const fs::path& file) {
  const std::string opening = json_opening(file);
  return opens_a_list(opening) &&
         (opening.contains("\"original_width\"") || opening.contains("\"from_name\"") ||
          (opening.contains("\"data\"") && opening.contains("\"annotations\"")));
}

}  // namespace

const Reader kLabelStudioReader{
    .name = "label_studio",
    .find = [](const Input& input) { return input.files_where(is_label_studio); },
    .read =
        [](const Input& input, const std::vector<fs::path>& found) {
          return read_and_locate(input, found, read_label_studio_file);
        }};

}  // namespace scene::formats
