#include "core/formats/read/xml_annotation.h"

namespace scene::formats {
namespace {

DatasetImage read_annotation(XmlNode root, const XmlDialect& dialect) {
  DatasetImage image;
  image.name = text_in(root, "filename");
  image.width = optional_number_in(child(root, dialect.size), dialect.width);
  image.height = optional_number_in(child(root, dialect.size), dialect.height);
  image.attributes = attributes_text(unused_parts(root, {"filename", dialect.size, "object"}));
  size_t place = 0;
  for (const XmlNode element : children(root, "object")) {
    DatasetObject object;
    object.place = ++place;
    object.label = text_in(element, "name");
    if (object.label.empty()) add_flaw(object.flaw, "it has no name");
    if (within([&] { return dialect.read_shape(element, object); }, "object ", place))
      image.objects.push_back(std::move(object));
  }
  return image;
}

}  // namespace

DatasetImage read_xml_annotation(XmlNode root, const XmlDialect& dialect, const fs::path& file) {
  return within([&] { return read_annotation(root, dialect); }, in_quotes(file));
}

}  // namespace scene::formats
