#pragma once

#include <xxhash.h>

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace scene {

// Chains values into 64 bits. Stored models hold these hashes, so the method cannot change.
class Hash {
 public:
  Hash& add(std::string_view bytes) {
    value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
    return *this;
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Hash& add(Number number) {
    value_ = XXH3_64bits_withSeed(&number, sizeof number, value_);
    return *this;
  }

  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

template <class... Parts>
uint64_t hash_of(const Parts&... parts) {
  Hash hash;
  (hash.add(parts), ...);
  return hash.value();
}

// A number as the database has a hash: in lower-case hexadecimal, padded with zeros.
inline std::string hex_of(uint64_t number, size_t digits = 16) {
  std::string text(digits, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, number /= 16)
    *digit = "0123456789abcdef"[number % 16];
  return text;
}

// Zero for any other text.
inline uint64_t number_of_hex(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number, 16);
  return number;
}

}  // namespace scene
