#pragma once

#include <pugixml.hpp>

#include "core/formats/read/json_file.h"

// What the readers of XML files share. Names match in any letter case.
namespace scene::formats {

using XmlNode = pugi::xml_node;

// Fails with the file, the line and the cause. No entity is expanded, and no other file is read.
pugi::xml_document read_xml(const fs::path& file);
// The start of an .xml file's text in lower case, and nothing for any other file.
std::string xml_opening(const fs::path& file);

bool is_named(XmlNode element, std::string_view name);
// Null if there is none.
XmlNode child(XmlNode parent, std::string_view name);
std::vector<XmlNode> children(XmlNode parent, std::string_view name);
// Of the attribute of this name, or else of the child. Trimmed, and empty if there is neither.
std::string text_in(XmlNode element, std::string_view name);
double number_in(XmlNode element, std::string_view name);
// Zero if it is absent or empty.
double optional_number_in(XmlNode element, std::string_view name);
// Between the corners xmin, ymin and xmax, ymax.
Box corners_in(XmlNode element);

// The attributes and children that the reader has not used. Repeated children become a list.
Json unused_parts(XmlNode element, std::initializer_list<std::string_view> used);

}  // namespace scene::formats
