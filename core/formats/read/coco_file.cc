#include "core/formats/read/coco_file.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "core/base/limits.h"
#include "core/formats/shapes.h"
#include "core/imaging/picture.h"

namespace scene::formats {
namespace {

std::string id_of(const Json& object, const char* key) {
  std::string id = text_of(member(object, key));
  if (id.empty()) fail("it has no \"", key, "\"");
  return id;
}

// LVIS gives only an address, which ends in the folder and the name that COCO has.
std::string name_of_image(const Json& entry) {
  const fs::path name = portable_path(text_of(member(entry, "file_name")));
  const fs::path address = text_of(member(entry, "coco_url"));
  if (name.empty() && !address.has_filename()) fail("it has no \"file_name\"");
  return (name.empty() ? address.parent_path().filename() / address.filename() : name).string();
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

// Categories often come last, so until the file is linked the label is the category's id.
DatasetObject read_object(const Json& annotation, size_t place) {
  DatasetObject object;
  object.place = place;
  object.label = id_of(annotation, "category_id");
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
  object.attributes = attributes_text(unused_members(
      annotation, {"image_id", "category_id", "bbox", "segmentation", "score", "area", "iscrowd"}));
  return object;
}

}  // namespace

CocoFile::CocoFile(const fs::path& file, Parts parts, Job& job) : parts_(parts), job_(job) {
  dataset_.origin = file;
  const Json rest = read_json(
      file, [this](const std::string& list, const Json& entry) { return take_entry(list, entry); });
  is_results_ = rest.is_array();
  if (is_results_ && !rest.empty()) fail(in_quotes(file), ": results must be a list of objects");
  if (!is_results_ && !member(rest, "images").is_array())
    fail(in_quotes(file), " is not a COCO data set: it has no list of \"images\"");
  for (const char* list : {"images", "annotations", "categories"}) {
    if (!member(rest, list).empty())
      fail(in_quotes(file), ": \"", list, "\" must be a list of objects");
  }
  for (DatasetImage& image : dataset_.images) image.split = text_of(member(rest, "split"));
  dataset_.attributes =
      attributes_text(unused_members(rest, {"images", "annotations", "categories", "split"}));
  if (captions_ > 0) dataset_.flaws.push_back(concat("captions were left out: ", captions_));
  job.for_each(segment_maps_.size(), [this](size_t map) { read_segment_map(segment_maps_[map]); });
}

bool CocoFile::take_entry(const std::string& list, const Json& entry) {
  job_.checkpoint();
  if (equal_but_for_case(list, "images")) {
    add_image(entry);
  } else if (equal_but_for_case(list, "categories")) {
    add_category(entry);
  } else if (list.empty() || equal_but_for_case(list, "annotations")) {
    if (parts_ == Parts::kWithoutObjects) return true;
    // Without its score, a detection would pass for the truth.
    if (list.empty() && member(entry, "score").is_null())
      fail("a bare list is read as COCO results, and this has no \"score\"");
    add_annotation(entry);
  } else {
    return false;
  }
  return true;
}

void CocoFile::add_image(const Json& entry) {
  DatasetImage image;
  image.name = name_of_image(entry);
  image.width = number_or_zero(entry, "width");
  image.height = number_or_zero(entry, "height");
  image.attributes = attributes_text(unused_members(entry, {"file_name", "width", "height"}));
  const std::string id = id_of(entry, "id");
  // Tools that export a picture once for each annotator repeat its name.
  const auto [named, is_new] = image_by_name_.emplace(image.name, dataset_.images.size());
  if (image_by_id_.emplace(id, named->second).first->second != named->second)
    fail("the id ", id, " belongs to two images");
  if (is_new) {
    image_order_.emplace_back(member(entry, "id"), dataset_.images.size());
    dataset_.images.push_back(std::move(image));
    return;
  }
  DatasetImage& first = dataset_.images[named->second];
  if (first.width != image.width || first.height != image.height)
    fail("'", image.name, "' is listed twice, with different sizes");
  add_flaw(first.flaw, "it is listed twice, and has the objects of both entries");
}

void CocoFile::add_category(const Json& entry) {
  const std::string id = id_of(entry, "id");
  if (member(entry, "name").is_null()) fail("it has no \"name\"");
  std::string name = text_of(member(entry, "name"));
  if (name.empty()) name = id;
  if (label_by_id_.emplace(id, name).first->second != name)
    fail("the id ", id, " belongs to two categories");
  DatasetLabel& label = dataset_.labels.emplace_back(DatasetLabel{name, {}});
  Json attributes = unused_members(entry, {"id", "name"});
  if (const Json number = attribute_value(id); number.is_number()) {
    label.number = number.get<int64_t>();
  } else {
    attributes["id"] = id;
  }
  label.attributes = attributes_text(attributes);
}

void CocoFile::add_annotation(const Json& entry) {
  ++annotations_;
  if (entry.contains("segments_info")) {
    SegmentMap map{text_of(member(entry, "file_name")), objects_.size(), {}};
    for (const Json& segment : items_of(entry, "segments_info")) {
      objects_.push_back({id_of(entry, "image_id"), read_object(segment, annotations_)});
      map.segment_ids.push_back(number_at(segment, "id"));
    }
    segment_maps_.push_back(std::move(map));
  } else if (entry.contains("caption") && !entry.contains("category_id")) {
    ++captions_;
  } else if (const auto image = image_by_id_.find(id_of(entry, "image_id"));
             image != image_by_id_.end()) {
    dataset_.images[image->second].objects.push_back(read_object(entry, annotations_));
  } else {
    objects_.push_back({id_of(entry, "image_id"), read_object(entry, annotations_)});
  }
}

// The pictures are in the folder that has the JSON file's name.
void CocoFile::read_segment_map(const SegmentMap& map) {
  const fs::path file =
      fs::path(dataset_.origin).replace_extension() / portable_path(map.name).filename();
  cv::Mat_<int> ids;
  std::string failure = "its picture has no such segment";
  try {
    const cv::Mat_<cv::Vec3b> rgb = decode_picture(read_bytes(file), limits::kPixels).rgb;
    ids.create(rgb.size());
    std::transform(rgb.begin(), rgb.end(), ids.begin(), [](const cv::Vec3b& pixel) {
      return pixel[0] + 256 * (pixel[1] + 256 * pixel[2]);
    });
  } catch (const Error& error) {
    failure = error.what();
  }
  for (size_t segment = 0; segment < map.segment_ids.size(); ++segment) {
    DatasetObject& object = objects_[map.first_object + segment].object;
    const cv::Mat chosen = ids.empty() ? cv::Mat() : cv::Mat(ids == map.segment_ids[segment]);
    if (chosen.empty() || cv::countNonZero(chosen) == 0) {
      add_flaw(object.flaw, "its mask was left out: " + failure);
    } else {
      set_mask(object, chosen);
    }
    job_.checkpoint();
  }
}

size_t CocoFile::objects_on_images_of(const CocoFile& other) const {
  return std::ranges::count_if(objects_, [&](const Unlinked& object) {
    return other.image_by_id_.contains(object.image_id);
  });
}

Dataset CocoFile::link() && {
  const auto name_label = [this](DatasetObject& object) {
    if (const auto label = label_by_id_.find(object.label); label != label_by_id_.end()) {
      object.label = label->second;
    } else {
      add_flaw(object.flaw, "category " + object.label + " is not listed, so its id is its label");
    }
  };
  for (DatasetImage& image : dataset_.images) std::ranges::for_each(image.objects, name_label);
  for (; !objects_.empty(); objects_.pop_front()) {
    auto& [image_id, object] = objects_.front();
    name_label(object);
    if (const auto image = image_by_id_.find(image_id); image != image_by_id_.end()) {
      dataset_.images[image->second].objects.push_back(std::move(object));
    } else {
      dataset_.flaws.push_back(concat("an annotation (", object.label,
                                      ") was left out: no image has the id ", image_id));
    }
    job_.checkpoint();
  }
  order_images();
  return std::move(dataset_);
}

Dataset CocoFile::by_image_ids() && {
  for (auto& [image_id, object] : objects_) {
    const auto [image, is_new] = image_by_id_.emplace(image_id, dataset_.images.size());
    if (is_new) dataset_.images.emplace_back().name = image_id;
    dataset_.images[image->second].objects.push_back(std::move(object));
  }
  return std::move(dataset_);
}

// By id, which is how COCO's evaluation breaks ties between detections.
void CocoFile::order_images() {
  std::sort(image_order_.begin(), image_order_.end());
  std::vector<DatasetImage> ordered;
  ordered.reserve(image_order_.size());
  for (const auto& [id, index] : image_order_) ordered.push_back(std::move(dataset_.images[index]));
  dataset_.images = std::move(ordered);
}

}  // namespace scene::formats
