#pragma once

#include <functional>
#include <istream>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace scene {

using Json = nlohmann::json;

// Fails with `what` and the parser's account of where and why. Nesting is limited, because copying
// and printing a value recurse.
Json parse_json(std::string_view text, std::string_view what);

// Is offered each object of the outermost lists as it completes, with the list's key, which is
// empty if the list is the whole text. Returns true to take it out of the result.
using EntryTaker = std::function<bool(const std::string& list, Json& entry)>;
// For text too large to hold. A failure of `take` is reported with the entry's position.
Json parse_json(std::istream& text, std::string_view what, const EntryTaker& take);

// The library's message without its error code.
std::string reason(const Json::exception& error);

bool is_utf8(const std::string& text);

}  // namespace scene
