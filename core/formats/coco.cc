#include <algorithm>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/formats/files.h"
#include "core/formats/reader.h"
#include "core/imaging/outline.h"

namespace scene::formats {
namespace {

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

// Ids are numbers or text, and files mix 7, 7.0 and "7".
std::string id_of(const Json& object, const char* key) {
  const Json& id = member(object, key);
  if (id.is_string()) return id.get<std::string>();
  if (!id.is_number()) fail("it has no \"", key, "\"");
  std::string text = id.dump();
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

double number_of(const Json& value, const char* key) {
  std::optional<double> number;
  if (value.is_number()) number = value.get<double>();
  if (value.is_string()) number = parse_number(trimmed(value.get_ref<const std::string&>()));
  if (!number || std::abs(*number) > limits::kCoordinate) {
    fail("its \"", key, "\" has ", value.dump(), " where a number should be");
  }
  return *number;
}

double number_or_zero(const Json& object, const char* key) {
  const Json& value = member(object, key);
  return value.is_null() ? 0 : number_of(value, key);
}

void read_segmentation(const Json& segmentation, DatasetObject& object) {
  if (segmentation.is_object()) {
    const RunMask mask = RunMask::parse(segmentation);
    object.mask = mask.to_json();
    if (!object.box) object.box = mask.bounds();
    return;
  }
  size_t unusable = 0;
  const std::vector<Polygon> polygons = parse_polygons(segmentation, unusable);
  if (unusable > 0) add_flaw(object.flaw, "a polygon without three whole points was left out");
  if (polygons.empty()) return;
  object.polygon = polygons_to_json(polygons);
  if (!object.box) object.box = bounds_of(polygons);
}

DatasetObject read_object(const Json& annotation) {
  DatasetObject object;
  const Json& box = member(annotation, "bbox");
  if (box.is_array() && box.size() == 4) {
    object.box = {number_of(box[0], "bbox"), number_of(box[1], "bbox"), number_of(box[2], "bbox"),
                  number_of(box[3], "bbox")};
  } else if (!box.empty()) {
    add_flaw(object.flaw, "its bbox, " + box.dump() + ", is not four numbers");
  }
  if (const Json& segmentation = member(annotation, "segmentation"); !segmentation.empty()) {
    try {
      read_segmentation(segmentation, object);
    } catch (const Error& error) {
      add_flaw(object.flaw, concat("its segmentation was left out: ", error.what()));
    }
  }
  if (!object.box && !object.flaw.empty())
    add_flaw(object.flaw, "it is kept as a tag on the image");
  if (!member(annotation, "score").is_null()) object.score = number_or_zero(annotation, "score");
  if (const Json& area = member(annotation, "area"); area.is_number())
    object.area = area.get<double>();
  const Json& crowd = member(annotation, "iscrowd");
  object.crowd =
      crowd.is_boolean() ? crowd.get<bool>() : number_or_zero(annotation, "iscrowd") != 0;
  return object;
}

// Takes the entries of the three lists one by one, so that the whole file is never a JSON tree.
class CocoParser {
 public:
  CocoParser(const fs::path& file, Job& job) : job_(job) { dataset_.origin = file; }

  Dataset parse() {
    const std::string what = concat("'", dataset_.origin.string(), "'");
    const Json rest =
        parse_json(read_bytes(dataset_.origin), what, [&](int depth, auto event, Json& value) {
          if (depth == 1 && event == Json::parse_event_t::key) {
            list_ = value.get<std::string>();
            position_ = 0;
          }
          if (depth != 2 || event != Json::parse_event_t::object_end) return true;
          ++position_;
          try {
            add_entry(value);
          } catch (const Error& error) {
            fail(what, ", entry ", position_, " of \"", list_, "\": ", error.what());
          }
          job_.checkpoint();
          return false;
        });
    if (!member(rest, "images").is_array()) {
      fail(what, " is not a COCO data set: it has no list of \"images\"");
    }
    for (const char* list : {"images", "annotations", "categories"}) {
      if (!member(rest, list).empty()) fail(what, ": \"", list, "\" must be a list of objects");
    }
    link_objects();
    order_images();
    return std::move(dataset_);
  }

 private:
  struct Unlinked {
    std::string image_id;
    std::string category_id;
    size_t position;
    DatasetObject object;
  };

  void add_entry(const Json& entry) {
    if (list_ == "images") add_image(entry);
    if (list_ == "categories") add_category(entry);
    if (list_ != "annotations") return;
    if (entry.contains("segments_info")) fail("it is panoptic, which cannot be read");
    if (entry.contains("caption") && !entry.contains("category_id")) return;
    objects_.push_back(
        {id_of(entry, "image_id"), id_of(entry, "category_id"), position_, read_object(entry)});
  }

  void add_image(const Json& entry) {
    const Json& file_name = member(entry, "file_name");
    DatasetImage image;
    if (file_name.is_string())
      image.name = portable_path(file_name.get<std::string>()).generic_string();
    if (image.name.empty()) fail("it has no \"file_name\"");
    image.width = number_or_zero(entry, "width");
    image.height = number_or_zero(entry, "height");
    const std::string id = id_of(entry, "id");
    // Tools that export a picture once for each annotator repeat its name.
    const auto [named, is_new] = image_by_name_.emplace(image.name, dataset_.images.size());
    if (image_by_id_.emplace(id, named->second).first->second != named->second) {
      fail("the id ", id, " belongs to two images");
    }
    if (is_new) {
      image_order_.emplace_back(entry["id"], dataset_.images.size());
      dataset_.images.push_back(std::move(image));
      return;
    }
    DatasetImage& first = dataset_.images[named->second];
    if (first.width != image.width || first.height != image.height) {
      fail("'", image.name, "' is listed twice, with different sizes");
    }
    add_flaw(first.flaw, "it is listed twice, and has the objects of both entries");
  }

  void add_category(const Json& entry) {
    const std::string id = id_of(entry, "id");
    std::string name(trimmed(id_of(entry, "name")));
    if (name.empty()) name = id;
    if (label_by_id_.emplace(id, name).first->second != name)
      fail("the id ", id, " belongs to two categories");
    DatasetLabel& label = dataset_.labels.emplace_back(DatasetLabel{name, {}});
    if (entry["id"].is_number_integer()) label.number = entry["id"].get<int64_t>();
  }

  void link_objects() {
    for (auto& [image_id, category_id, position, object] : objects_) {
      const auto label = label_by_id_.find(category_id);
      object.label = label == label_by_id_.end() ? category_id : label->second;
      if (label == label_by_id_.end())
        add_flaw(object.flaw, "category " + category_id + " is not listed, so its id is its label");
      const auto image = image_by_id_.find(image_id);
      if (image == image_by_id_.end()) {
        dataset_.flaws.push_back(concat("annotation ", position, " (", object.label,
                                        ") was left out: no image has the id ", image_id));
      } else {
        dataset_.images[image->second].objects.push_back(std::move(object));
      }
    }
  }

  // By id, which is how COCO's evaluation breaks ties between detections.
  void order_images() {
    std::sort(image_order_.begin(), image_order_.end());
    std::vector<DatasetImage> ordered;
    ordered.reserve(image_order_.size());
    for (const auto& [id, index] : image_order_)
      ordered.push_back(std::move(dataset_.images[index]));
    dataset_.images = std::move(ordered);
  }

  Job& job_;
  Dataset dataset_;
  std::vector<std::pair<Json, size_t>> image_order_;
  std::string list_;
  size_t position_ = 0;
  std::unordered_map<std::string, size_t> image_by_id_;
  std::unordered_map<std::string, size_t> image_by_name_;
  std::unordered_map<std::string, std::string> label_by_id_;
  std::vector<Unlinked> objects_;
};

// A name that leaves the root comes from another machine's layout, and is found by its end. No file
// outside the root is ever read.
fs::path picture_below(const fs::path& root, const fs::path& name) {
  const bool foreign =
      name.is_absolute() || *name.begin() == ".." || name.begin()->string().ends_with(':');
  for (auto first = name.begin(); first != name.end(); ++first) {
    fs::path rest;
    for (auto part = first; part != name.end(); ++part) rest /= *part;
    std::error_code ignored;
    if (rest.is_relative() && *first != ".." && fs::is_regular_file(root / rest, ignored))
      return root / rest;
    if (!foreign) break;
  }
  return {};
}

// Of the folders where data sets usually keep their pictures, the one that has most of them.
fs::path find_image_root(const Dataset& dataset) {
  constexpr size_t kProbes = 50;
  const std::string stem = dataset.origin.stem().string();
  const std::string suffix = stem.substr(stem.rfind('_') + 1);
  const std::string split = split_in_name(stem);
  const fs::path beside = dataset.origin.parent_path();
  fs::path best = beside;
  size_t most = 0;
  for (const fs::path& base : {beside, beside.parent_path()}) {
    for (const std::string& folder :
         {suffix, "images/" + suffix, split, "images/" + split, split + "/images", std::string(),
          std::string("images"), std::string("data")}) {
      const fs::path root = portable_path(base.string() + "/" + folder);
      size_t found = 0;
      for (size_t i = 0; i < dataset.images.size(); i += dataset.images.size() / kProbes + 1) {
        found += picture_below(root, dataset.images[i].name).empty() ? 0 : 1;
      }
      if (found > most) std::tie(most, best) = std::tie(found, root);
    }
  }
  return best;
}

void locate_pictures(Dataset& dataset, const Input& input) {
  const fs::path root = input.image_root ? *input.image_root : find_image_root(dataset);
  std::string split = split_in_name(dataset.origin.stem().string());
  if (split.empty()) {
    split = split_in_folders(
        dataset.origin.parent_path().lexically_relative(input.folder.parent_path()));
  }
  for (DatasetImage& image : dataset.images) {
    image.picture = picture_below(root, image.name);
    if (!image.picture.empty()) image.name = name_below(image.picture, root);
    image.split = split.empty() ? split_in_folders(fs::path(image.name).parent_path()) : split;
    input.job->checkpoint();
  }
}

std::vector<fs::path> find_coco(const Input& input) {
  constexpr size_t kOpening = 1 << 20;
  std::vector<fs::path> found;
  for (const fs::path& file : input.files) {
    if (!has_extension(file, ".json")) continue;
    const std::string opening = input.is_folder() ? read_bytes(file, kOpening) : "";
    const auto has = [&](std::string_view key) { return opening.find(key) != std::string::npos; };
    const bool is_list = trimmed(opening).starts_with('[');
    if (!input.is_folder() || (!is_list && ((has("\"images\"") && has("\"file_name\"")) ||
                                            (has("\"annotations\"") && has("\"image_id\""))))) {
      found.push_back(file);
    }
    input.job->checkpoint();
  }
  return found;
}

std::vector<Dataset> read_coco(const Input& input, const std::vector<fs::path>& found) {
  std::vector<Dataset> datasets;
  for (const fs::path& file : found) {
    locate_pictures(datasets.emplace_back(CocoParser(file, *input.job).parse()), input);
  }
  return datasets;
}

}  // namespace

const Reader kCocoReader{"coco", find_coco, read_coco};

}  // namespace scene::formats
