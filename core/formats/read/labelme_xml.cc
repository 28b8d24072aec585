// The XML files of MIT's LabelMe.
#include "core/formats/read/image_files.h"
#include "core/formats/read/xml_annotation.h"
#include "core/formats/shapes.h"

namespace scene::formats {
namespace {

bool read_labelme_shape(XmlNode element, DatasetObject& object) {
  if (text_in(element, "deleted") == "1") return false;
  object.attributes = attributes_text(unused_parts(element, {"name", "deleted", "polygon"}));
  if (const XmlNode box = child(child(element, "segm"), "box")) {
    object.box = corners_in(box);
    return true;
  }
  std::vector<Polygon> polygons;
  for (const XmlNode part : children(element, "polygon")) {
    Polygon& polygon = polygons.emplace_back();
    for (const XmlNode point : children(part, "pt"))
      polygon.emplace_back(number_in(point, "x"), number_in(point, "y"));
  }
  if (text_in(element, "type") == "bounding_box" && polygons.size() == 1) {
    set_points(object, polygons.front());
  } else {
    set_polygons(object, std::move(polygons));
  }
  return true;
}

constexpr XmlDialect kLabelMeDialect{"imagesize", "ncols", "nrows", read_labelme_shape};

std::optional<DatasetImage> read_labelme_xml_file(const fs::path& file) {
  const pugi::xml_document document = read_xml(file);
  const XmlNode root = document.document_element();
  if (!is_named(root, "annotation") || !child(child(root, "object"), "bndbox").empty())
    return std::nullopt;
  return read_xml_annotation(root, kLabelMeDialect, file);
}

bool is_labelme_xml(const fs::path& file) {
  const std::string opening = xml_opening(file);
  return opening.contains("<annotation") && !opening.contains("<bndbox") &&
         (opening.contains("<imagesize") || opening.contains("<pt>") || opening.contains("<segm>"));
}

}  // namespace

const Reader kLabelMeXmlReader{
    .name = "labelme_xml",
    .find = [](const Input& input) { return input.files_where(is_labelme_xml, 1); },
    .read =
        [](const Input& input, const std::vector<fs::path>& /*found*/) {
          return std::vector{read_image_files(input, {".xml", false, read_labelme_xml_file})};
        }};

}  // namespace scene::formats
