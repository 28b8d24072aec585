#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/base/error.h"

namespace scene {

static_assert(std::endian::native == std::endian::little, "models are stored little-endian");

inline void require_intact(bool condition, std::string_view part) {
  if (!condition) fail("the model is damaged: ", part);
}

// Takes bytes from the front of a model, and never past its end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  void require_finished() const { require_intact(rest_.empty(), "bytes follow its end"); }

  std::string_view take(uint64_t count, size_t width) {
    require_intact(count <= rest_.size() / width, "a length runs past its end");
    const std::string_view taken = rest_.substr(0, count * width);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Number>
  Number number() {
    Number value{};
    const std::string_view bytes = take(1, sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }
  uint64_t length() { return number<uint32_t>(); }
  std::string_view text() { return take(length(), 1); }

 private:
  std::string_view rest_;
};

}  // namespace scene
