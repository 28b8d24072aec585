#pragma once

#include <initializer_list>

#include "core/base/json.h"
#include "core/formats/files.h"
#include "core/imaging/outline.h"

// What the readers of JSON files share. Keys match in any letter case.
namespace scene::formats {

Json read_json(const fs::path& file, const EntryTaker& take = nullptr);
// The start of a .json file's text, and nothing for any other file.
std::string json_opening(const fs::path& file, size_t bytes = 1 << 16);
bool opens_a_list(std::string_view opening);

// Null if it is absent.
const Json& member(const Json& object, std::string_view key);
// The member's items: none if it is absent. Fails if it is no list.
const Json::array_t& items_of(const Json& object, std::string_view key);
// Text, trimmed, or a number's digits, for files mix 7, 7.0 and "7". Empty for anything else.
std::string text_of(const Json& value);
// Fails, saying that it is the value of `key`, unless it is a number or spells one.
double number_of(const Json& value, std::string_view key);
double number_at(const Json& object, std::string_view key);
double number_or_zero(const Json& object, std::string_view key);

// From a list of [x, y].
Polygon points_of(const Json& points);

// The object without the members that the reader has used.
Json unused_members(const Json& object, std::initializer_list<std::string_view> used);
// Empty if there are none.
std::string attributes_text(const Json& attributes);
// A whole number if the text is exactly one, and else the text.
Json attribute_value(std::string_view text);

}  // namespace scene::formats
