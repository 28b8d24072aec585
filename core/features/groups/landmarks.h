#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

namespace scene::groups {

// A part of a picture that can be found again after it is turned, cropped or scaled. Places are in
// fractions of the picture.
struct Landmark {
  // The signs of its coarsest cosine coefficients, with its axis along the rows.
  uint64_t signs = 0;
  Eigen::Vector2f centre;
  // Its direction, and half its side.
  Eigen::Vector2f axis;

  // Those of its mirror image about the axis: the odd rows of coefficients change sign.
  uint64_t signs_when(bool mirrored) const { return mirrored ? signs ^ 0xFF00FF00FF00FF00 : signs; }
};

// The first landmarks are the whole picture, at each quarter turn.
constexpr size_t kWholeLandmarks = 4;

inline bool is_sparse(std::span<const Landmark> landmarks) { return landmarks.size() < 32; }

// From grey levels.
std::vector<Landmark> find_landmarks(const cv::Mat_<float>& grey);

}  // namespace scene::groups
