// Annotations/, JPEGImages/, ImageSets/Main/ and classes.txt. Corners are whole pixels from 1, and
// both are inside the box.
#include "core/formats/write/paths.h"
#include "core/formats/write/stored_json.h"
#include "core/formats/write/xml.h"

namespace scene::writers {
namespace {

bool is_element_name(std::string_view name) {
  constexpr std::string_view kFirst = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_";
  static const std::string later = concat(kFirst, "0123456789-.");
  return name.find_first_of(kFirst) == 0 && name.find_first_not_of(later) == std::string_view::npos;
}

void add_value(pugi::xml_node parent, const std::string& name, const Json& value, Losses& losses) {
  if (!is_element_name(name)) {
    ++losses["Attributes whose name XML does not allow, left out"];
  } else if (value.is_array()) {
    for (const Json& item : value) add_value(parent, name, item, losses);
  } else if (value.is_object()) {
    const pugi::xml_node element = parent.append_child(name.c_str());
    for (const auto& item : value.items()) add_value(element, item.key(), item.value(), losses);
  } else if (!value.is_null()) {
    add_text(parent, name, value.is_string() ? value.get<std::string>() : value.dump());
  }
}

// Last, and only under names that are still free and do not mark a file as LabelMe's.
void add_attributes(pugi::xml_node element, const Json& attributes, Losses& losses) {
  for (const auto& item : attributes.items()) {
    const std::string name = formats::lower_case(item.key());
    if (!element.child(name.c_str()).empty() || name == "object" || name == "imagesize" ||
        name == "deleted") {
      ++losses["Attributes whose name the format uses, left out"];
    } else {
      add_value(element, item.key(), item.value(), losses);
    }
  }
}

void add_object(pugi::xml_node root, const DatasetObject& object, Losses& losses) {
  const Box box = object.box.value_or(Box());
  pugi::xml_node element = root.append_child("object");
  add_text(element, "name", object.label);
  const pugi::xml_node corners = element.append_child("bndbox");
  const double left = std::round(box.x) + 1;
  const double top = std::round(box.y) + 1;
  add_text(corners, "xmin", digits_of(left));
  add_text(corners, "ymin", digits_of(top));
  add_text(corners, "xmax", digits_of(std::max(left, std::round(box.right()))));
  add_text(corners, "ymax", digits_of(std::max(top, std::round(box.bottom()))));
  if (object.score) add_text(element, "score", digits_of(*object.score));
  Json attributes = attributes_of(object.attributes);
  // Many loaders need it.
  if (object.crowd || !attributes.contains("difficult"))
    attributes["difficult"] = int{object.crowd};
  add_attributes(element, attributes, losses);
  if (object.crowd) ++losses["Crowds, written as difficult objects"];
  if (!object.polygon.empty() || !object.mask.empty()) ++losses["Polygons and masks, left out"];
}

std::string annotation_of(const DatasetImage& image, const fs::path& path, Losses& losses) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("annotation");
  add_text(root, "filename", path.filename());
  const pugi::xml_node size = root.append_child("size");
  add_text(size, "width", digits_of(image.width));
  add_text(size, "height", digits_of(image.height));
  add_text(size, "depth", "3");
  add_attributes(root, attributes_of(image.attributes), losses);
  for (const DatasetObject& object : image.objects) {
    if (is_labelled_box(object, losses)) add_object(root, object, losses);
  }
  return xml_text(document);
}

Export write_voc(const Dataset& dataset, Job& job) {
  Export result;
  Paths paths(Paths::Distinct::kStems, result.losses);
  std::map<std::string, std::string> lists;
  write_images(dataset, job, [&](const DatasetImage& image) {
    const fs::path path = paths.add(image);
    const std::string id = fs::path(path).replace_extension();
    result.picture_paths.push_back("JPEGImages" / path);
    result.files.push_back(
        {"Annotations/" + id + ".xml", annotation_of(image, path, result.losses)});
    lists[image.split] += id + "\n";
  });
  for (const auto& [split, name] : split_names(dataset, "default"))
    result.files.push_back({"ImageSets/Main/" + name + ".txt", lists[split]});
  std::string classes;
  for (const DatasetLabel& label : dataset.labels) {
    if (label.name.find_first_of("\r\n") == std::string::npos) classes += label.name + "\n";
  }
  result.files.push_back({"classes.txt", classes});
  return result;
}

}  // namespace

const Writer kVocWriter{"voc", write_voc};

}  // namespace scene::writers
