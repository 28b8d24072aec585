#include "extension/store/sql_literal.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/json.h"
#include "core/base/text.h"

namespace scene::sql {
namespace {

std::string blob_literal(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string body;
  for (const unsigned char byte : bytes) body.append({kDigits[byte / 16], kDigits[byte % 16]});
  return concat("x'", body, '\'');
}

std::string text_literal(const std::string& text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  if (!is_utf8(text) || std::ranges::any_of(text, is_control))
    return concat("CAST(", blob_literal(text), " AS TEXT)");
  std::string body;
  for (const char letter : text) body.append(letter == '\'' ? 2 : 1, letter);
  return concat('\'', body, '\'');
}

}  // namespace

std::string literal(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return std::to_string(*integer);
  if (const auto* text = std::get_if<std::string>(&value)) return text_literal(*text);
  if (const auto* blob = std::get_if<Blob>(&value)) return blob_literal(blob->bytes);
  if (const auto* real = std::get_if<double>(&value)) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), *real).ptr};
  }
  return "NULL";
}

}  // namespace scene::sql
