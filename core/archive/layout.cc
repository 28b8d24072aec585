#include "core/archive/layout.h"

#include <algorithm>
#include <array>
#include <set>

namespace scene {
namespace {

constexpr size_t kLongestLayout = size_t{1} << 20;
constexpr int kDeepest = 32;

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) { require(text.size() <= kLongestLayout); }

  Layout whole() {
    Layout layout = type("model", 0);
    require(rest_.empty());
    return layout;
  }

 private:
  static void require(bool condition) { require_intact(condition, "its layout"); }

  bool accept(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view word() {
    const std::string_view found =
        rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"));
    require(!found.empty() && accept(found));
    return found;
  }

  Layout numbers(std::string_view name, Layout::Shape shape) {
    constexpr std::array<std::string_view, 4> kBits{"8", "16", "32", "64"};
    const std::string_view found = word();
    const auto power = std::ranges::find(kBits, found.substr(1)) - kBits.begin();
    require(power < std::ssize(kBits) && (found[0] == 'u' || found[0] == 'i' || found[0] == 'f'));
    return {name, shape, found[0], size_t{1} << power};
  }

  // No record is empty, so every value takes a byte, and reading takes time in step with size.
  Layout record(std::string_view name, int depth) {
    Layout layout{name, Layout::kRecord};
    std::set<std::string_view> names;
    do {
      const std::string_view section = word();
      require(names.insert(section).second && accept(":"));
      layout.parts.push_back(type(section, depth + 1));
    } while (accept(" "));
    require(accept("}"));
    return layout;
  }

  Layout type(std::string_view name, int depth) {
    require(depth <= kDeepest);
    if (accept("text")) return {name, Layout::kText};
    if (accept("{")) return record(name, depth);
    if (accept("[")) {
      Layout list{name, Layout::kList};
      list.parts.push_back(type(name, depth + 1));
      require(accept("]"));
      return list;
    }
    const bool is_matrix = accept("<");
    Layout layout = numbers(name, is_matrix ? Layout::kMatrix : Layout::kNumber);
    require(!is_matrix || accept(">"));
    return layout;
  }

  std::string_view rest_;
};

}  // namespace

Layout Layout::parse(std::string_view text) { return Parser(text).whole(); }

bool Layout::has(std::string_view section) const {
  return std::ranges::contains(parts, section, &Layout::name);
}

void Layout::skip(ByteReader& bytes) const {
  if (shape == kNumber) {
    bytes.take(1, width);
  } else if (shape == kText) {
    bytes.text();
  } else if (shape == kMatrix) {
    const uint64_t rows = bytes.length();
    bytes.take(rows * bytes.length(), width);
  } else if (shape == kRecord) {
    for (const Layout& section : parts) section.skip(bytes);
  } else {
    for (uint64_t left = bytes.length(); left > 0; --left) parts.front().skip(bytes);
  }
}

}  // namespace scene
