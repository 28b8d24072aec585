#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace scene {

// The JSON object of options that a call was given. Asking for a key makes it an allowed one.
class Options {
 public:
  // Empty text means no options.
  explicit Options(std::string_view json);

  bool has(const std::string& key) { return find(key) != nullptr; }
  // Whether it is given, as null.
  bool is_null(const std::string& key);
  std::optional<std::string> text(const std::string& key);
  bool flag(const std::string& key, bool fallback);
  int64_t integer(const std::string& key, int64_t fallback, int64_t least, int64_t most);
  int count(const std::string& key, int fallback, int least, int most);
  double real(const std::string& key, double fallback, double least, double most);
  std::string choice(const std::string& key, const std::string& fallback,
                     const std::vector<std::string>& allowed);
  // The same, as an enumeration whose values are places among the names.
  template <class Enum, size_t Count>
  Enum choice(const std::string& key, Enum fallback, const std::array<const char*, Count>& names) {
    const std::string name =
        choice(key, names[fallback], std::vector<std::string>(names.begin(), names.end()));
    return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
  }
  // A list of some of the allowed ones, or one alone. All of them when not given.
  std::vector<std::string> choices(const std::string& key, const std::vector<std::string>& allowed);
  uint64_t seed();
  // Zero, for one a core, when not given.
  int threads();

  // Fails on a key that nobody asked for. Called before the work starts.
  void reject_unknown() const;

 private:
  const nlohmann::json* find(const std::string& key);

  std::shared_ptr<const nlohmann::json> values_;
  std::set<std::string> allowed_;
};

}  // namespace scene
