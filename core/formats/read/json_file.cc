#include "core/formats/read/json_file.h"

#include <fstream>

#include "core/base/limits.h"

namespace scene::formats {

Json read_json(const fs::path& file, const EntryTaker& take) {
  checked_size(file, limits::kAnnotationFileBytes);
  std::ifstream text(file, std::ios::binary);
  if (!text) fail("cannot read ", in_quotes(file), ": ", std::generic_category().message(errno));
  return parse_json(text, in_quotes(file), take);
}

std::string json_opening(const fs::path& file, size_t bytes) {
  return has_extension(file, ".json") ? read_opening(file, bytes) : "";
}

bool opens_a_list(std::string_view opening) {
  const size_t first = opening.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != std::string_view::npos && opening[first] == '[';
}

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  if (!object.is_object()) return absent;
  const Json* found = &absent;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name == key) return value;
    if (equal_but_for_case(name, key)) found = &value;
  }
  return *found;
}

const Json::array_t& items_of(const Json& object, std::string_view key) {
  static const Json::array_t none;
  const Json& list = member(object, key);
  if (list.is_null()) return none;
  if (!list.is_array()) fail("its \"", key, "\" must be a list");
  return list.get_ref<const Json::array_t&>();
}

std::string text_of(const Json& value) {
  if (value.is_string()) return std::string(trimmed(value.get_ref<const std::string&>()));
  if (value.is_number_unsigned()) return std::to_string(value.get<uint64_t>());
  std::string text = value.is_number() ? value.dump() : "";
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

double number_of(const Json& value, std::string_view key) {
  const std::optional<double> number =
      value.is_number() ? value.get<double>() : parse_number(text_of(value));
  if (!number) fail("its \"", key, "\" has ", value.dump(), " where a number should be");
  if (std::abs(*number) > limits::kCoordinate)
    fail("its \"", key, "\" has ", *number, ", past the limit of ", limits::kCoordinate);
  return *number;
}

double number_at(const Json& object, std::string_view key) {
  return number_of(member(object, key), key);
}

double number_or_zero(const Json& object, std::string_view key) {
  return member(object, key).is_null() ? 0 : number_at(object, key);
}

Polygon points_of(const Json& points) {
  if (!points.is_array()) fail("it has no list of \"points\"");
  Polygon polygon;
  for (const Json& point : points) {
    if (!point.is_array() || point.size() != 2)
      fail("its \"points\" has ", point.dump(), " where [x, y] should be");
    polygon.emplace_back(number_of(point[0], "points"), number_of(point[1], "points"));
  }
  return polygon;
}

Json unused_members(const Json& object, std::initializer_list<std::string_view> used) {
  Json unused = Json::object();
  if (!object.is_object()) return unused;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (std::ranges::none_of(used, std::bind_front(equal_but_for_case, std::string_view(name))))
      unused[name] = value;
  }
  return unused;
}

std::string attributes_text(const Json& attributes) {
  // An XML character reference can spell half of a surrogate pair.
  return attributes.empty() ? "" : attributes.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json attribute_value(std::string_view text) {
  int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return std::to_string(number) == text ? Json(number) : Json(text);
}

}  // namespace scene::formats
