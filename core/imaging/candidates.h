#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "core/base/box.h"
#include "core/base/matrix.h"

namespace scene {

// Boxes that may hold an object: those of the segments of a picture, and of every group that forms
// as alike neighbours are merged, in the manner of selective search.
struct Candidates {
  // In fractions of the picture. There is always one.
  std::vector<Box> boxes;
  // A row a box: how well it stands out.
  Matrix cues;
};

// find_candidates() uses no more pixels than this.
constexpr int64_t kCandidatePixels = int64_t{128} * 128;

Candidates find_candidates(const cv::Mat& rgb);

}  // namespace scene
