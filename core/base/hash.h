#pragma once

#include <xxhash.h>

#include <cstdint>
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

}  // namespace scene
