// annotations/instances_<split>.json beside images/, and annotations/results_<split>.json.
#include <unordered_set>

#include "core/formats/write/paths.h"
#include "core/formats/write/stored_json.h"

namespace scene::writers {
namespace {

void append_entry(std::string& list, const std::string& entry) {
  list += list.empty() ? "\n" : ",\n";
  list += entry;
}

Json plain_number(double number) {
  return number == std::floor(number) ? Json(static_cast<int64_t>(number)) : Json(number);
}

std::string file_stem(const char* kind, const std::string& split_name) {
  return concat(kind, split_name.empty() ? "" : "_", split_name);
}

// By label. One whose id was text keeps it.
std::map<std::string, Json> category_ids(const Dataset& dataset) {
  std::map<std::string, Json> ids;
  std::set<Json> taken;
  const auto numbers = class_numbers(dataset.labels);
  for (const DatasetLabel& label : dataset.labels) {
    const Json own = attributes_of(label.attributes)["id"];
    const bool keeps = !label.number && own.is_string() && taken.insert(own).second;
    ids[label.name] = keeps ? own : Json(numbers.at(label.name));
  }
  return ids;
}

struct Segmentation {
  std::string json = "[]";
  double area = 0;
};

Segmentation segmentation_of(const DatasetObject& object, const Box& box) {
  Segmentation outline;
  if (!object.mask.empty()) {
    const RunMask mask = mask_of(object);
    outline.json = mask.to_json();
    for (size_t run = 1; run < mask.runs.size(); run += 2) outline.area += mask.runs[run];
    return outline;
  }
  const std::vector<Polygon> polygons = polygons_of(object);
  outline.json = polygons_to_json(polygons);
  for (const Polygon& polygon : polygons) {
    double twice = polygon.back().cross(polygon.front());
    for (size_t i = 1; i < polygon.size(); ++i) twice += polygon[i - 1].cross(polygon[i]);
    outline.area += std::abs(twice) / 2;
  }
  if (polygons.empty()) outline.area = box.area();
  return outline;
}

// The members that annotations and results have in common.
Json placed(Json entry, const DatasetObject& object, const Json& image_id,
            const Json& category_id) {
  const Box box = object.box.value_or(Box());
  entry["image_id"] = image_id;
  entry["category_id"] = category_id;
  entry["bbox"] = {plain_number(box.x), plain_number(box.y), plain_number(box.w),
                   plain_number(box.h)};
  entry.erase("segmentation");
  entry.erase("score");
  if (object.score) entry["score"] = *object.score;
  return entry;
}

std::string with_segmentation(const Json& entry, const std::string& segmentation) {
  std::string text = entry.dump();
  text.pop_back();
  return text + ",\"segmentation\":" + segmentation + "}";
}

// An annotation keeps its id if that is a whole number from 1 that no earlier one in its file has.
// COCO's evaluation takes 0 for no match.
class AnnotationIds {
 public:
  void reserve(const Json& id) {
    if (is_usable(id)) last_ = std::max(last_, id.get<uint64_t>());
  }

  void assign(Json& entry) {
    Json& id = entry["id"];
    if (is_usable(id) && taken_.insert(id.get<uint64_t>()).second) return;
    if (!id.is_null()) entry["original_id"] = id;
    id = ++last_;
  }

 private:
  static bool is_usable(const Json& id) {
    return id.is_number_unsigned() && id >= 1 && id.get<uint64_t>() <= INT64_MAX;
  }

  uint64_t last_ = 0;
  std::unordered_set<uint64_t> taken_;
};

struct SplitFile {
  std::string images;
  std::string annotations;
  AnnotationIds ids;
};

void add_annotation(const DatasetObject& object, Json entry, SplitFile& file) {
  const Segmentation outline = segmentation_of(object, object.box.value_or(Box()));
  entry["area"] = object.area.value_or(outline.area);
  entry["iscrowd"] = static_cast<int>(object.crowd);
  file.ids.assign(entry);
  append_entry(file.annotations, with_segmentation(entry, outline.json));
}

// All of a file but its images and annotations.
Json preamble(const Dataset& dataset, const std::map<std::string, Json>& categories) {
  Json rest{{"info", Json::object()}, {"licenses", Json::array()}};
  rest.update(attributes_of(dataset.attributes));
  for (const char* key : {"images", "annotations", "split"}) rest.erase(key);
  rest["categories"] = Json::array();
  for (const DatasetLabel& label : dataset.labels) {
    Json& category = rest["categories"].emplace_back(attributes_of(label.attributes));
    category["id"] = categories.at(label.name);
    category["name"] = label.name;
  }
  return rest;
}

Export write_instances(const Dataset& dataset, Job& job) {
  Export result;
  Paths paths(Paths::Distinct::kNames, result.losses);
  const auto categories = category_ids(dataset);
  std::map<std::string, SplitFile> files;
  write_images(dataset, job, [&](const DatasetImage& image) {
    for (const DatasetObject& object : image.objects)
      files[image.split].ids.reserve(attributes_of(object.attributes)["id"]);
  });
  write_images(dataset, job, [&](const DatasetImage& image) {
    SplitFile& file = files[image.split];
    const std::string name = paths.add(image);
    result.picture_paths.push_back("images/" + name);
    Json entry = attributes_of(image.attributes);
    entry["file_name"] = name;
    if (image.width > 0 && image.height > 0)
      entry.update({{"width", plain_number(image.width)}, {"height", plain_number(image.height)}});
    append_entry(file.images, entry.dump());
    for (const DatasetObject& object : image.objects) {
      if (!is_labelled_box(object, result.losses)) continue;
      add_annotation(object,
                     placed(attributes_of(object.attributes), object, entry["id"],
                            categories.at(object.label)),
                     file);
    }
  });
  for (const auto& [split, name] : split_names(dataset)) {
    const std::string stem = file_stem("instances", name);
    Json rest = preamble(dataset, categories);
    if (formats::split_in_name(stem) != split) rest["split"] = split;
    // The images go first, since a reader tells the format by the file's opening.
    std::string text = "{\"images\":[" + files[split].images + "\n],\"annotations\":[";
    text += std::exchange(files[split].annotations, {});
    text += "\n]," + rest.dump().substr(1) + "\n";
    result.files.push_back({"annotations/" + stem + ".json", std::move(text)});
  }
  return result;
}

Export write_results(const Dataset& dataset, Job& job) {
  Export result;
  const auto categories = category_ids(dataset);
  std::map<std::string, std::string> lists;
  write_images(dataset, job, [&](const DatasetImage& image) {
    const Json id = attributes_of(image.attributes)["id"];
    for (const DatasetObject& object : image.objects) {
      if (!is_labelled_box(object, result.losses)) continue;
      if (!object.score)
        fail(
            R"(its labels have no scores; give a {"model":...}, or the {"source":...} of a detector)");
      const Json entry = placed(Json::object(), object, id, categories.at(object.label));
      const std::string outline = segmentation_of(object, {}).json;
      append_entry(lists[image.split],
                   outline == "[]" ? entry.dump() : with_segmentation(entry, outline));
    }
  });
  for (const auto& [split, name] : split_names(dataset)) {
    result.files.push_back(
        {"annotations/" + file_stem("results", name) + ".json", "[" + lists[split] + "\n]\n"});
  }
  return result;
}

}  // namespace

const Writer kCocoWriter{"coco", write_instances};
const Writer kCocoResultsWriter{"coco_results", write_results};

}  // namespace scene::writers
