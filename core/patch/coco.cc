// One JSON file, with lists of images, annotations and categories.
#include "core/formats/read/json_file.h"
#include "core/formats/write/stored_json.h"
#include "core/patch/json_text.h"
#include "core/patch/moves.h"

namespace scene::patch {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

// As the reader has it, which takes 7, 7.0 and "7" for the same.
std::string plain_text(std::string_view value) {
  return value.empty() ? "" : formats::text_of(parse_json(value, "an id"));
}

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string segmentation_text(const DatasetObject& object) {
  if (!object.mask.empty()) return writers::mask_of(object).to_json();
  return polygons_to_json(writers::polygons_of(object));
}

std::string area_text(const DatasetObject& object) {
  return pixels_text(object.area.value_or(object.box.value_or(Box()).area()));
}

class CocoWriter {
 public:
  explicit CocoWriter(Draft& draft)
      : draft_(draft),
        text_(draft.files.edit(draft.dataset.origin)),
        root_(text_.old()),
        annotations_(root_["annotations"]),
        model_(annotations_.parts().empty() ? "" : annotations_.parts().back().value) {}

  // Its masks are in pictures, where a segment cannot be edited alone.
  bool is_panoptic() const { return !model_["segments_info"].empty(); }

  void write() {
    write_categories();
    write_images();
    for (size_t place = 0; place < annotations_.parts().size(); ++place) {
      const JsonText entry(annotations_.parts()[place].value);
      next_id_ = std::max(next_id_, number_in(entry["id"]) + 1);
      if (!deleted_ids_.empty() && deleted_ids_.contains(plain_text(entry["image_id"])))
        removed_.insert(place);
    }
    for (const ImageChange& image : draft_.images) {
      if (image.split) image.pending->problem = "a COCO file is of one split; export it instead";
      for (const auto& [was, now, pending] : image.objects) {
        if (was && now)
          rewrite(JsonText(annotations_.parts().at(was->place - 1).value), *was, *now);
        if (was && !now) removed_.insert(was->place - 1);
        if (!was && now) added_.push_back(new_annotation(*now, id_of(*image.image)));
      }
    }
    rewrite_list("annotations", removed_, added_);
  }

 private:
  static int64_t number_in(std::string_view value) {
    const Json number = formats::attribute_value(plain_text(value));
    return number.is_number() ? std::min(number.get<int64_t>(), INT64_MAX / 2) : 0;
  }

  static std::string id_of(const formats::DatasetImage& image) {
    return formats::member(writers::attributes_of(image.attributes), "id").dump();
  }

  void rewrite_list(const char* key, const std::set<size_t>& removed,
                    const std::vector<std::string>& added) {
    if (root_[key].starts_with('[')) {
      JsonText(root_[key]).rewrite(removed, added, text_);
    } else if (!added.empty()) {
      set(root_, key, JsonText("").list_like(added));
    }
  }

  void set(const JsonText& object, const char* key, const std::string& value) {
    if (object[key].empty()) {
      object.add_member(key, value, text_);
    } else {
      text_.replace(object[key], value);
    }
  }

  void write_categories() {
    std::map<std::string, std::string> new_names;
    for (const auto& [rename, pending] : draft_.renames) new_names[rename.as_read] = rename.now;
    const JsonText list(root_["categories"]);
    std::set<int64_t> taken{0};
    for (size_t place = 0; place < list.parts().size(); ++place) {
      const JsonText category(list.parts()[place].value);
      if (const auto name = new_names.find(plain_text(category["name"])); name != new_names.end())
        text_.replace(category["name"], json_string(name->second));
      category_ids_.emplace(draft_.dataset.labels.at(place).name, category["id"]);
      taken.insert(number_in(category["id"]));
    }
    const JsonText model(list.parts().empty() ? "" : list.parts().back().value);
    std::vector<std::string> added;
    for (const std::string& label : new_labels(draft_)) {
      // The database's number comes first, so that the files of all splits agree.
      const int64_t own = draft_.numbers.at(label);
      const int64_t id = *taken.insert(taken.contains(own) ? *taken.rbegin() + 1 : own).first;
      category_ids_[label] = std::to_string(id);
      Members members{{"id", std::to_string(id)}, {"name", json_string(label)}};
      if (!model["supercategory"].empty()) members.emplace_back("supercategory", "\"\"");
      added.push_back(model.object_like(members));
    }
    rewrite_list("categories", {}, added);
  }

  void write_images() {
    std::set<std::string> names;
    for (const ImageChange& image : draft_.images) {
      if (!image.deleted) continue;
      remove_own_picture(image, draft_);
      if (image.image == nullptr) continue;
      deleted_ids_.insert(plain_text(id_of(*image.image)));
      names.insert(image.image->stated_name);
    }
    if (names.empty()) return;
    const JsonText list(root_["images"]);
    std::set<size_t> removed;
    for (size_t place = 0; place < list.parts().size(); ++place) {
      // An image may be listed twice, under two ids.
      const JsonText entry(list.parts()[place].value);
      if (names.contains(formats::portable_path(plain_text(entry["file_name"]))))
        deleted_ids_.insert(plain_text(entry["id"]));
      if (deleted_ids_.contains(plain_text(entry["id"]))) removed.insert(place);
    }
    list.rewrite(removed, {}, text_);
  }

  std::string box_text(const DatasetObject& object) const {
    return JsonText(model_["bbox"])
        .list_like({std::from_range,
                    sides_of(object.box.value_or(Box())) | std::views::transform(pixels_text)});
  }

  void rewrite(const JsonText& entry, const DatasetObject& was, const DatasetObject& now) {
    if (now.label != was.label) set(entry, "category_id", category_ids_.at(now.label));
    if (now.crowd != was.crowd) set(entry, "iscrowd", now.crowd ? "1" : "0");
    if (has_other_outline(was, now)) set(entry, "segmentation", segmentation_text(now));
    if (!has_other_box(was, now) && !has_other_outline(was, now)) return;
    if (was.area && area_text(now) != area_text(was)) set(entry, "area", area_text(now));
    const JsonText box(entry["bbox"]);
    if (box.parts().size() != 4) {
      set(entry, "bbox", box_text(now));
      return;
    }
    for (size_t side = 0; side < 4; ++side) {
      const std::string value = pixels_text(sides_of(now.box.value_or(Box()))[side]);
      if (value !=
          pixels_text(formats::number_of(parse_json(box.parts()[side].value, "bbox"), "bbox")))
        text_.replace(box.parts()[side].value, value);
    }
  }

  // With the members that its neighbours have, in their order.
  std::string new_annotation(const DatasetObject& object, const std::string& image_id) {
    Members members{{"id", std::to_string(next_id_++)},
                    {"image_id", image_id},
                    {"category_id", category_ids_.at(object.label)},
                    {"bbox", box_text(object)},
                    {"area", area_text(object)},
                    {"iscrowd", object.crowd ? "1" : "0"}};
    if (!model_["segmentation"].empty() || has_other_outline({}, object))
      members.emplace_back("segmentation", segmentation_text(object));
    if (const size_t values = JsonText(model_["keypoints"]).parts().size(); values > 0) {
      members.emplace_back("keypoints", Json(values, 0).dump());
      members.emplace_back("num_keypoints", "0");
    }
    std::ranges::stable_sort(members, {}, [this](const auto& member) {
      return std::ranges::find(model_.parts(), '"' + member.first + '"', &JsonText::Part::key);
    });
    return model_.object_like(members);
  }

  Draft& draft_;
  Text& text_;
  JsonText root_;
  JsonText annotations_;
  // New annotations are laid out as this one is.
  JsonText model_;
  std::map<std::string, std::string> category_ids_;
  std::set<std::string> deleted_ids_;
  std::set<size_t> removed_;
  std::vector<std::string> added_;
  int64_t next_id_ = 1;
};

void write_coco(Draft& draft) {
  CocoWriter writer(draft);
  if (writer.is_panoptic()) {
    fail(formats::in_quotes(draft.dataset.origin), " is a panoptic file, into which edits cannot ",
         "be written. Write the data set anew with scene_export, or with sqlite-scene export");
  }
  writer.write();
}

}  // namespace

const Format kCocoFormat{.name = "coco",
                         .numbers_classes = true,
                         .boxes = true,
                         .crowds = true,
                         .outlines = true,
                         .write = write_coco};

}  // namespace scene::patch
