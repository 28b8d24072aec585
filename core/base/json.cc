#include "core/base/json.h"

#include "core/base/error.h"
#include "core/base/limits.h"

namespace scene {

Json parse_json(std::string_view text, std::string_view what, const Json::parser_callback_t& keep) {
  try {
    return Json::parse(text, [&](int depth, Json::parse_event_t event, Json& value) {
      if (depth > limits::kNesting) {
        fail(what, ": JSON nested deeper than the limit of ", limits::kNesting, " levels");
      }
      return !keep || keep(depth, event, value);
    });
  } catch (const Json::exception& error) {
    fail(what, ": not valid JSON: ", reason(error));
  }
}

std::string reason(const Json::exception& error) {
  const std::string message = error.what();
  // The message may quote the very bytes that were not UTF-8.
  const Json text = message.substr(message.find("] ") + 2, 300);
  return Json::parse(text.dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool is_utf8(const std::string& text) {
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

}  // namespace scene
