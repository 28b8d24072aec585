#pragma once

#include <Eigen/LU>
#include <opencv2/imgproc.hpp>

#include "core/features/words/scale_space.h"

// Mikolajczyk and others' measure of a detector, under an affine warp.
namespace scene::words {

// The picture under a linear map about its middle, in a frame of the same size.
struct Warp {
  Warp(const Eigen::Matrix2f& map, const Matrix& picture)
      : linear(map),
        size(picture.cols(), picture.rows()),
        shift((size - map * size) / 2),
        warped(picture.rows(), picture.cols()) {
    const cv::Size frame(static_cast<int>(picture.cols()), static_cast<int>(picture.rows()));
    Matrix source = picture;
    cv::warpAffine(cv::Mat(frame, CV_32F, source.data()), cv::Mat(frame, CV_32F, warped.data()),
                   cv::Matx23f(map(0, 0), map(0, 1), shift.x(), map(1, 0), map(1, 1), shift.y()),
                   frame, cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  }

  Eigen::Matrix2f linear;
  Eigen::Vector2f size;
  Eigen::Vector2f shift;
  Matrix warped;
};

// Intersection over union, with both enlarged so that the first has a radius of 30 pixels.
inline float ellipse_overlap(const Keypoint& a, const Keypoint& b) {
  const float zoom = 30 / a.scale();
  const Eigen::Matrix2f into_b = (b.shape * zoom).inverse();
  constexpr int kAcross = 15;
  float inside = 0;
  float shared = 0;
  for (int y = -kAcross; y <= kAcross; ++y) {
    for (int x = -kAcross; x <= kAcross; ++x) {
      const Eigen::Vector2f point = Eigen::Vector2f(x, y) / kAcross;
      if (point.squaredNorm() > 1) continue;
      ++inside;
      shared +=
          (into_b * (a.centre + a.shape * point * zoom - b.centre)).squaredNorm() <= 1 ? 1 : 0;
    }
  }
  return shared / (inside * (1 + std::pow(b.scale() / a.scale(), 2.0F)) - shared);
}

struct Repeats {
  int matched = 0;
  // The fewer keypoints of the two pictures, in the part that both show.
  int possible = 0;

  double share() const { return 1.0 * matched / possible; }
};

// Matches one to one, at an overlap of 0.6, and adds them up.
inline void add_repeats(const Warp& warp, const std::vector<Keypoint>& before,
                        std::vector<Keypoint> after, Repeats& repeats) {
  const auto shown = [&](const Eigen::Vector2f& point) {
    return point.minCoeff() >= 8 && (warp.size - point).minCoeff() > 8;
  };
  const auto hidden = [&](const Keypoint& keypoint) {
    return !shown(keypoint.centre) ||
           !shown(warp.linear.inverse() * (keypoint.centre - warp.shift));
  };
  std::vector<Keypoint> expected;
  expected.reserve(before.size());
  for (const auto& [centre, shape] : before)
    expected.push_back({warp.linear * centre + warp.shift, warp.linear * shape});
  std::erase_if(expected, hidden);
  std::erase_if(after, hidden);
  repeats.possible += static_cast<int>(std::min(expected.size(), after.size()));
  for (const Keypoint& wanted : expected) {
    // The enlarged ellipses of unrelated keypoints often overlap, so the centres must agree too.
    const auto found = std::ranges::find_if(after, [&](const Keypoint& other) {
      return (other.centre - wanted.centre).norm() < 1.5F * wanted.scale() &&
             ellipse_overlap(wanted, other) > 0.6F;
    });
    if (found == after.end()) continue;
    after.erase(found);
    ++repeats.matched;
  }
}

// A view from the side, which stretches one diagonal by `tilt` against the other, and turns.
inline Eigen::Matrix2f tilted(float tilt) {
  const auto turn = [](float angle) {
    return Eigen::Matrix2f{{std::cos(angle), -std::sin(angle)}, {std::sin(angle), std::cos(angle)}};
  };
  return turn(1.0F) * Eigen::Vector2f(std::sqrt(tilt), 1 / std::sqrt(tilt)).asDiagonal() *
         turn(-0.6F);
}

}  // namespace scene::words
