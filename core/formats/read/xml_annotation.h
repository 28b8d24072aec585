#pragma once

#include "core/formats/read/xml_file.h"

// The <annotation> of one image, which Pascal VOC took over from MIT's LabelMe.
namespace scene::formats {

// What the two call things, and how each gives an object's shape.
struct XmlDialect {
  std::string_view size;
  std::string_view width;
  std::string_view height;
  // Sets the shape and the attributes of a named object. False if the file marks it as deleted.
  bool (*read_shape)(XmlNode element, DatasetObject& object);
};

DatasetImage read_xml_annotation(XmlNode root, const XmlDialect& dialect, const fs::path& file);

}  // namespace scene::formats
