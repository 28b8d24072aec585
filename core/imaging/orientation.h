#pragma once

#include <opencv2/core/mat.hpp>

namespace scene {

// The way from a picture's stored frame to its displayed one: transpose first, then mirror.
struct Orientation {
  bool transposed = false;
  bool mirrored_x = false;
  bool mirrored_y = false;

  // Values outside 1 to 8 mean upright.
  static Orientation from_exif(int value);

  cv::Size display(cv::Size stored) const;
  cv::Mat display(const cv::Mat& stored) const;
  cv::Point2d display(cv::Point2d point, cv::Size displayed_size) const;
};

}  // namespace scene
