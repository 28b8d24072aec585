#pragma once

#include <array>
#include <opencv2/core.hpp>

#include "core/features/classic/working_picture.h"
#include "core/features/words/scale_space.h"

namespace scene::words {

enum Detector : uint8_t { kHarrisAffine, kSift, kDense };
constexpr std::array<const char*, 3> kDetectorNames{"harris_affine", "sift", "dense"};

struct Descriptors {
  // Of the resized picture that the keypoints are in.
  cv::Size picture;
  std::vector<Keypoint> keypoints = {};
  // SIFT, a row a keypoint.
  ByteMatrix rows = {};
  // For a dense grid, which is listed row by row.
  int32_t columns = 0;
};

// Unless they are `upright`, keypoints turn to their strongest gradient. Dense ones never do.
Descriptors describe(WorkingPicture& picture, Detector detector, bool upright);

}  // namespace scene::words
