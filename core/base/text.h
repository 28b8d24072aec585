#pragma once

#include <array>
#include <charconv>
#include <sstream>
#include <string>

namespace scene {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class Names>
std::string joined(const Names& names, std::string_view separator) {
  std::string text;
  for (const auto& name : names) text += concat(text.empty() ? "" : separator, name);
  return text;
}

template <class Names>
std::string comma_separated(const Names& names) {
  return joined(names, ", ");
}

inline std::string rounded(double value, int decimals = 2) {
  std::array<char, 400> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, decimals).ptr};
}

}  // namespace scene
