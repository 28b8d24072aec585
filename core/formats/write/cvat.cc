// annotations.xml beside images/, as "CVAT for images 1.1" has them.
#include "core/formats/write/paths.h"
#include "core/formats/write/stored_json.h"
#include "core/formats/write/xml.h"

namespace scene::writers {
namespace {

void add_cvat_shape(pugi::xml_node image, const DatasetObject& object, Losses& losses) {
  if (object.label.empty()) {
    ++losses["Regions without a label, left out"];
    return;
  }
  // CVAT marks what a model has drawn by its source.
  std::vector<std::pair<const char*, std::string>> attributes{
      {"label", object.label}, {"source", object.score ? "auto" : "manual"}};
  if (object.score) ++losses["Scores, left out"];
  if (!object.box) {
    add_element(image, "tag", attributes);
    return;
  }
  attributes.emplace_back("occluded", "0");
  const Polygon polygon = sole_polygon(object, losses);
  std::string points;
  for (const cv::Point2d& point : polygon)
    points += concat(points.empty() ? "" : ";", digits_of(point.x), ',', digits_of(point.y));
  if (polygon.empty()) {
    attributes.insert(attributes.end(), {{"xtl", digits_of(object.box->x)},
                                         {"ytl", digits_of(object.box->y)},
                                         {"xbr", digits_of(object.box->right())},
                                         {"ybr", digits_of(object.box->bottom())}});
  } else {
    attributes.emplace_back("points", points);
  }
  attributes.emplace_back("z_order", "0");
  add_element(image, polygon.empty() ? "box" : "polygon", attributes);
}

Export write_cvat(const Dataset& dataset, Job& job) {
  Export result;
  Paths paths(Paths::Distinct::kNames, result.losses);
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("annotations");
  add_text(root, "version", "1.1");
  pugi::xml_node labels = root.append_child("meta").append_child("task").append_child("labels");
  // A task's labels are made before its annotations are uploaded, from a list such as this.
  Json raw_labels = Json::array();
  for (const DatasetLabel& label : dataset.labels) {
    add_text(labels.append_child("label"), "name", label.name);
    raw_labels.push_back({{"name", label.name}, {"type", "any"}, {"attributes", Json::array()}});
  }
  std::string notes;
  write_images(dataset, job, [&](const DatasetImage& image) {
    const std::string name = paths.add(image);
    pugi::xml_node element = add_element(root, "image",
                                         {{"id", std::to_string(result.picture_paths.size())},
                                          {"name", name},
                                          {"width", digits_of(image.width)},
                                          {"height", digits_of(image.height)}});
    if (!image.split.empty()) element.append_attribute("subset") = xml_safe(image.split).c_str();
    result.picture_paths.push_back("images/" + name);
    for (const DatasetObject& object : image.objects)
      add_cvat_shape(element, object, result.losses);
    count_extras(image, result.losses);
    if (!image.flaw.empty()) notes += concat(name, ": ", image.flaw, '\n');
  });
  result.files.push_back({"annotations.xml", xml_text(document)});
  result.files.push_back({"labels.json", raw_labels.dump(1) + "\n"});
  if (!notes.empty()) result.files.push_back({"notes.txt", "What to look at\n\n" + notes});
  return result;
}

}  // namespace

const Writer kCvatWriter{"cvat", write_cvat};

}  // namespace scene::writers
