// tasks.json beside images/, with the labelling page that fits it. Coordinates are percentages.
#include "core/base/hash.h"
#include "core/formats/write/paths.h"
#include "core/formats/write/stored_json.h"
#include "core/formats/write/xml.h"

namespace scene::writers {
namespace {

struct Control {
  // Its name on the labelling page, its element there, and the type of its results.
  const char* name;
  const char* element;
  const char* type;
};
constexpr Control kBoxControl{"box", "RectangleLabels", "rectanglelabels"};
constexpr Control kOutlineControl{"outline", "PolygonLabels", "polygonlabels"};
constexpr Control kTagControl{"tag", "Choices", "choices"};

std::string address_of(const std::string& path) {
  std::string address = "/data/local-files/?d=";
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain =
        (byte < 0x80 && std::isalnum(byte) != 0) || std::string_view("/._-").contains(letter);
    address += is_plain ? std::string(1, letter) : "%" + hex_of(byte, 2);
  }
  return address;
}

class TaskWriter {
 public:
  explicit TaskWriter(Losses& losses) : losses_(losses) {}

  Json task_of(const DatasetImage& image, const std::string& path) {
    // The given labels are under no source.
    std::map<std::optional<std::string>, std::vector<const DatasetObject*>> sets;
    for (const DatasetObject& object : image.objects) {
      if (object.label.empty()) {
        ++losses_["Regions without a label, left out"];
      } else {
        sets[object.score ? std::optional(object.source) : std::nullopt].push_back(&object);
      }
    }
    Json task{{"data", {{"image", address_of(path)}, {"note", image.flaw}}},
              {"annotations", Json::array()},
              {"predictions", Json::array()}};
    for (const auto& [source, objects] : sets) {
      Json& set = task[source ? "predictions" : "annotations"].emplace_back();
      set["result"] = results_of(objects, image);
      if (source) set["model_version"] = *source;
    }
    count_extras(image, losses_);
    return task;
  }

  std::string labelling_page(const std::vector<DatasetLabel>& labels) const {
    pugi::xml_document document;
    const pugi::xml_node view = document.append_child("View");
    add_element(view, "Text", {{"name", "note"}, {"value", "$note"}});
    add_element(view, "Image", {{"name", "image"}, {"value", "$image"}, {"zoom", "true"}});
    for (const Control* control : {&kBoxControl, &kOutlineControl, &kTagControl}) {
      if (!used_.contains(control) && (control != &kBoxControl || !used_.empty())) continue;
      pugi::xml_node element =
          add_element(view, control->element, {{"name", control->name}, {"toName", "image"}});
      if (control == &kTagControl) element.append_attribute("choice") = "multiple";
      for (const DatasetLabel& label : labels)
        add_element(element, control == &kTagControl ? "Choice" : "Label", {{"value", label.name}});
    }
    return xml_text(document);
  }

 private:
  Json result_of(const Control& control, Json value, const Json& labels) {
    used_.insert(&control);
    value[control.type] = labels;
    return {{"id", concat("r", ++results_)},
            {"from_name", control.name},
            {"to_name", "image"},
            {"type", control.type},
            {"value", std::move(value)}};
  }

  Json region_of(const DatasetObject& object, const DatasetImage& image) {
    if (image.width <= 0 || image.height <= 0)
      fail("Label Studio needs its size, and it has no picture and no width and height");
    const Box box = object.box.value_or(Box()).scaled(100 / image.width, 100 / image.height);
    Json value;
    for (const cv::Point2d& point : sole_polygon(object, losses_))
      value["points"].push_back({100 * point.x / image.width, 100 * point.y / image.height});
    const Control& control = value.empty() ? kBoxControl : kOutlineControl;
    if (value.empty())
      value = {{"x", box.x}, {"y", box.y}, {"width", box.w}, {"height", box.h}, {"rotation", 0}};
    Json result = result_of(control, std::move(value), Json::array({object.label}));
    result.update({{"original_width", image.width}, {"original_height", image.height}});
    if (object.score) result["score"] = *object.score;
    return result;
  }

  Json results_of(const std::vector<const DatasetObject*>& objects, const DatasetImage& image) {
    Json results = Json::array();
    Json tags;
    for (const DatasetObject* object : objects) {
      if (object->box) {
        results.push_back(region_of(*object, image));
      } else {
        tags.push_back(object->label);
        if (object->score) ++losses_["Scores of tags, left out"];
      }
    }
    if (!tags.empty()) results.push_back(result_of(kTagControl, {}, tags));
    return results;
  }

  Losses& losses_;
  std::set<const Control*> used_;
  size_t results_ = 0;
};

Export write_label_studio(const Dataset& dataset, Job& job) {
  Export result;
  Paths paths(Paths::Distinct::kNames, result.losses);
  const auto splits = split_names(dataset);
  TaskWriter writer(result.losses);
  std::string tasks;
  write_images(dataset, job, [&](const DatasetImage& image) {
    const std::string& path =
        result.picture_paths.emplace_back("images" / paths.add(image, splits.at(image.split)));
    tasks += concat(tasks.empty() ? "[\n" : ",\n", writer.task_of(image, path).dump());
  });
  result.files.push_back({"tasks.json", tasks + "\n]\n"});
  result.files.push_back({"label_config.xml", writer.labelling_page(dataset.labels)});
  return result;
}

}  // namespace

const Writer kLabelStudioWriter{"label_studio", write_label_studio};

}  // namespace scene::writers
