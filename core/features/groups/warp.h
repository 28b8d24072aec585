#pragma once

#include <cstdint>

#include <Eigen/Geometry>
#include <opencv2/core/mat.hpp>

// Laying one grey picture over another.
namespace scene::groups {

using Grey = cv::Mat_<float>;
// From a place in the first picture to the same place in the second, both in fractions.
using Warp = Eigen::AffineCompact2f;

inline bool is_mirrored(const Warp& warp) { return warp.linear().determinant() < 0; }

bool is_tilted(const Warp& warp);

// The share of the first picture that lies in the second.
float share_inside(const Warp& warp);
// Of whichever picture lies more in the other.
inline float larger_share(const Warp& warp) {
  return std::max(share_inside(warp), share_inside(warp.inverse()));
}

using Mask = cv::Mat_<uint8_t>;

// The second picture, in a frame of this size for the first.
Grey laid_over(const Grey& second, const Warp& warp, cv::Size frame);

// The pixels of the first that the second shows too. It leaves out a margin along the edges of both
// and, where one is tilted, around the plain corners that tilting leaves.
Mask shared_part(const Grey& first, const Grey& second, const Warp& warp, int margin);

// What gives a picture another's mean and spread in a part of both.
struct Tones {
  double gain = 1;
  double offset = 0;

  static Tones between(const Grey& from, const Grey& to, const Mask& part);
  Grey apply(const Grey& picture) const { return picture * gain + offset; }
};

// Some steps of Lucas and Kanade's method. It must start within about two pixels.
Warp refine(const Grey& first, const Grey& second, Warp warp, int steps);

// In grey levels, by how much two pictures differ. An edge that is a little softer, or a fraction
// of a pixel away, differs by part of its height, so that share of it is not counted.
Grey excess_difference(const Grey& first, const Grey& second, float share_of_edge);

Grey blurred(const Grey& picture, double sigma);

}  // namespace scene::groups
