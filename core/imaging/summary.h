#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace scene {

// A picture in a kilobyte: enough to tell a bad one, and a copy.
struct PictureSummary {
  static constexpr int kSide = 32;

  // Why it cannot be decoded, if so. Then nothing else is set.
  std::string damage;
  uint64_t digest = 0;
  // In grey levels: from the darkest part to the brightest, and that of the brightest hundredth.
  float range = 0;
  float highlight = 0;
  // How much steeper its strongest edges are than after blurring, in the worse direction, less one.
  float sharpness = 0;
  // The signs of its coarsest cosine coefficients, for it and for its mirror image.
  std::array<uint64_t, 2> signs{};
  // Its thumbnail without the smooth part.
  std::array<int8_t, size_t{kSide} * kSide> detail{};

  static PictureSummary of(std::string_view bytes);
  bool is_blank() const { return range < 12; }
};

// The correlation of two pictures' detail, with the second mirrored or not.
double likeness(const PictureSummary& a, const PictureSummary& b, bool mirrored);

}  // namespace scene
