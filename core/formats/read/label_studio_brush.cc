// A stream of bits, the most significant first, that holds the channels of an RGBA picture:
//   32     the number of values
//   5      the bits in a value, less one
//   4 x 4  four widths that a run's length may have, each less one
// and then runs: 1 bit for whether one value repeats, 2 to choose the width, the length less one,
// and the value or the values.
#include "core/formats/read/label_studio_brush.h"

#include <array>

#include "core/base/error.h"
#include "core/base/json.h"

namespace scene::formats {
namespace {

class BitReader {
 public:
  explicit BitReader(const Json& bytes) {
    for (const Json& byte : bytes) {
      if (!byte.is_number_unsigned() || byte > 255) fail("its \"rle\" must be a list of bytes");
      bytes_.push_back(byte.get<uint8_t>());
    }
  }

  size_t read(size_t bits) {
    if (position_ + bits > 8 * bytes_.size()) fail("its \"rle\" is cut off");
    size_t value = 0;
    for (; bits > 0; --bits, ++position_)
      value = value << 1 | (bytes_[position_ / 8] >> (7 - position_ % 8) & 1);
    return value;
  }

 private:
  std::vector<uint8_t> bytes_;
  size_t position_ = 0;
};

}  // namespace

cv::Mat decode_brush(const Json& bytes, cv::Size size) {
  constexpr size_t kChannels = 4;
  BitReader bits(bytes);
  const size_t values = bits.read(32);
  if (values != kChannels * size.area()) fail("its \"rle\" is not of the picture's size");
  const size_t value_bits = bits.read(5) + 1;
  std::array<size_t, 4> length_bits{};
  for (size_t& width : length_bits) width = bits.read(4) + 1;
  cv::Mat painted = cv::Mat::zeros(size, CV_8U);
  // Alpha, the last channel, says what is painted. It fades at the edge of a stroke.
  const auto fill = [&](size_t first, size_t end, size_t value) {
    if (value >> (value_bits - 1) != 0)
      std::fill(painted.data + first / kChannels, painted.data + end / kChannels, 1);
  };
  for (size_t position = 0; position < values;) {
    const bool repeats = bits.read(1) == 1;
    const size_t end = position + 1 + bits.read(length_bits[bits.read(2)]);
    if (end > values) fail("its \"rle\" runs past the picture's end");
    while (position < end) {
      const size_t next = repeats ? end : position + 1;
      fill(position, next, bits.read(value_bits));
      position = next;
    }
  }
  return painted;
}

}  // namespace scene::formats
