#include "core/formats/read/xml_file.h"

#include "core/base/limits.h"

namespace scene::formats {
namespace {

bool is_element(XmlNode node) { return node.type() == pugi::node_element; }

class DepthCheck : public pugi::xml_tree_walker {
  bool for_each(XmlNode& /*node*/) override { return depth() < limits::kNesting; }
};

Json json_of(XmlNode element) {
  if (!element.find_child(is_element) && !element.first_attribute())
    return attribute_value(trimmed(element.child_value()));
  Json parts = unused_parts(element, {});
  if (const auto text = trimmed(element.child_value()); !text.empty()) parts["text"] = text;
  return parts;
}

}  // namespace

pugi::xml_document read_xml(const fs::path& file) {
  const std::string text = read_text(file);
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    const size_t line = lines_of(std::string_view(text).substr(0, result.offset + 1)).size();
    fail(in_quotes(file), ", line ", std::max<size_t>(line, 1),
         ": not valid XML: ", result.description());
  }
  if (DepthCheck check; !document.traverse(check))
    fail(in_quotes(file), ": XML nested deeper than the limit of ", limits::kNesting, " levels");
  if (is_element(document.document_element().next_sibling()))
    fail(in_quotes(file), ": not valid XML: it has several documents; give each its own file");
  return document;
}

std::string xml_opening(const fs::path& file) {
  return has_extension(file, ".xml") ? lower_case(read_opening(file, 1 << 16)) : "";
}

bool is_named(XmlNode element, std::string_view name) {
  return equal_but_for_case(element.name(), name);
}

XmlNode child(XmlNode parent, std::string_view name) {
  return parent.find_child([name](XmlNode node) { return is_named(node, name); });
}

std::vector<XmlNode> children(XmlNode parent, std::string_view name) {
  std::vector<XmlNode> found;
  for (const XmlNode node : parent) {
    if (is_named(node, name)) found.push_back(node);
  }
  return found;
}

std::string text_in(XmlNode element, std::string_view name) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (equal_but_for_case(attribute.name(), name)) return std::string(trimmed(attribute.value()));
  }
  // A comment or a CDATA section cuts the text into pieces.
  std::string text;
  for (const XmlNode piece : child(element, name)) text += piece.value();
  return std::string(trimmed(text));
}

double number_in(XmlNode element, std::string_view name) {
  return parse_coordinate(text_in(element, name), name);
}

double optional_number_in(XmlNode element, std::string_view name) {
  return text_in(element, name).empty() ? 0 : number_in(element, name);
}

Box corners_in(XmlNode element) {
  const double left = number_in(element, "xmin");
  const double top = number_in(element, "ymin");
  return {left, top, number_in(element, "xmax") - left, number_in(element, "ymax") - top};
}

Json unused_parts(XmlNode element, std::initializer_list<std::string_view> used) {
  Json parts = Json::object();
  const auto is_unused = [&](std::string_view name) {
    return std::ranges::none_of(used, std::bind_front(equal_but_for_case, name));
  };
  const auto add = [&](const char* name, Json value) {
    Json& part = parts[name];
    if (part.is_null()) {
      part = std::move(value);
      return;
    }
    if (!part.is_array()) part = Json::array({std::move(part)});
    part.push_back(std::move(value));
  };
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (is_unused(attribute.name())) add(attribute.name(), attribute_value(attribute.value()));
  }
  for (const XmlNode node : element) {
    if (is_element(node) && is_unused(node.name())) add(node.name(), json_of(node));
  }
  return parts;
}

}  // namespace scene::formats
