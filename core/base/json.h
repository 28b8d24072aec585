#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace scene {

using Json = nlohmann::json;

// Fails with `what` and the parser's account of where and why. Nesting is limited, because copying
// and printing a value recurse. `keep` may consume parts as they complete, and returns false to
// leave them out of the result.
Json parse_json(std::string_view text, std::string_view what,
                const Json::parser_callback_t& keep = nullptr);

// The library's message without its error code.
std::string reason(const Json::exception& error);

bool is_utf8(const std::string& text);

}  // namespace scene
