#pragma once

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

namespace scene::writers {

// With spaces for the characters that XML has no way to write.
inline std::string xml_safe(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; }, ' ');
  return text;
}

inline void add_text(pugi::xml_node parent, const std::string& name, const std::string& text) {
  parent.append_child(name.c_str()).text() = xml_safe(text).c_str();
}

// An element with these attributes.
inline pugi::xml_node add_element(
    pugi::xml_node parent, const char* name,
    const std::vector<std::pair<const char*, std::string>>& attributes) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes)
    element.append_attribute(key) = xml_safe(value).c_str();
  return element;
}

inline std::string xml_text(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "\t", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

}  // namespace scene::writers
