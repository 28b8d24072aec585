#include "core/base/options.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"

namespace scene {
namespace {

[[noreturn]] void reject(const std::string& key, const Json& value, const std::string& allowed) {
  fail("option \"", key, "\" must be ", allowed, ", not ", value.dump());
}

}  // namespace

Options::Options(std::string_view json)
    : values_(std::make_shared<Json>(json.empty() ? Json::object() : parse_json(json, "options"))) {
  if (!values_->is_object()) fail(R"(options must be a JSON object, such as '{"split":"train"}')");
}

const Json* Options::find(const std::string& key) {
  allowed_.insert(key);
  const auto found = values_->find(key);
  return found == values_->end() ? nullptr : &*found;
}

bool Options::is_null(const std::string& key) { return has(key) && find(key)->is_null(); }

std::optional<std::string> Options::text(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_string()) reject(key, *value, "text");
  return value->get<std::string>();
}

bool Options::flag(const std::string& key, bool fallback) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  // SQL has no booleans: json_object('use_labels', true) writes 1.
  if (*value == true || *value == 1) return true;
  if (*value == false || *value == 0) return false;
  reject(key, *value, "true or false");
}

int64_t Options::integer(const std::string& key, int64_t fallback, int64_t least, int64_t most) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  const double number = value->is_number() ? value->get<double>() : std::nan("");
  if (number != std::floor(number) || number < static_cast<double>(least) ||
      number > static_cast<double>(most)) {
    reject(key, *value, concat("a whole number from ", least, " to ", most));
  }
  return static_cast<int64_t>(number);
}

int Options::count(const std::string& key, int fallback, int least, int most) {
  return static_cast<int>(integer(key, fallback, least, most));
}

double Options::real(const std::string& key, double fallback, double least, double most) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  if (!value->is_number() || *value < least || *value > most) {
    reject(key, *value, concat("a number from ", least, " to ", most));
  }
  return value->get<double>();
}

std::vector<std::string> Options::choices(const std::string& key,
                                          const std::vector<std::string>& allowed) {
  const Json* value = find(key);
  if (value == nullptr) return allowed;
  std::vector<std::string> chosen;
  for (const Json& item : value->is_array() ? *value : Json::array({*value})) {
    if (!item.is_string() || !std::ranges::contains(allowed, item.get<std::string>())) {
      reject(key, *value, "a list of some of " + comma_separated(allowed));
    }
    chosen.push_back(item.get<std::string>());
  }
  return chosen;
}

std::string Options::choice(const std::string& key, const std::string& fallback,
                            const std::vector<std::string>& allowed) {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  if (!value->is_string() || !std::ranges::contains(allowed, value->get<std::string>())) {
    reject(key, *value, "one of " + comma_separated(allowed));
  }
  return value->get<std::string>();
}

// Up to the largest whole number that every JSON library keeps exactly.
uint64_t Options::seed() { return integer("seed", 0, 0, (int64_t{1} << 53) - 1); }

int Options::threads() { return count("threads", 0, 1, limits::kThreads); }

void Options::reject_unknown() const {
  for (const auto& item : values_->items()) {
    if (!allowed_.contains(item.key())) {
      fail("unknown option \"", item.key(),
           "\"; allowed: ", allowed_.empty() ? "none" : comma_separated(allowed_));
    }
  }
}

}  // namespace scene
