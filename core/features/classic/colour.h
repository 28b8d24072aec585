#pragma once

#include "core/features/classic/word_map.h"

namespace scene {

constexpr Index kColourLength = 36;
constexpr Index kPaletteLength = 196;

struct ColourFeatures {
  // For each of R, G and B: the square roots of a ten-bin histogram, the mean and the spread.
  Row channels;
  // The square roots of a joint histogram of brightness and two opponent colours, which tells
  // hues apart where the separate channels cannot.
  Row palette;
};

ColourFeatures colour_features(const cv::Mat& rgb, const Area& area);

}  // namespace scene
