#include "core/imaging/orientation.h"

#include <opencv2/core.hpp>

namespace scene {

Orientation Orientation::from_exif(int value) {
  return {.transposed = value >= 5 && value <= 8,
          .mirrored_x = value == 2 || value == 3 || value == 6 || value == 7,
          .mirrored_y = value == 3 || value == 4 || value == 7 || value == 8};
}

cv::Size Orientation::display(cv::Size stored) const {
  return transposed ? cv::Size(stored.height, stored.width) : stored;
}

cv::Mat Orientation::display(const cv::Mat& stored) const {
  cv::Mat turned = transposed ? cv::Mat(stored.t()) : stored;
  if (!mirrored_x && !mirrored_y) return turned;
  const int both = -1;
  cv::Mat mirrored;
  cv::flip(turned, mirrored, mirrored_x && mirrored_y ? both : static_cast<int>(mirrored_x));
  return mirrored;
}

cv::Point2d Orientation::display(cv::Point2d point, cv::Size displayed_size) const {
  if (transposed) std::swap(point.x, point.y);
  if (mirrored_x) point.x = displayed_size.width - point.x;
  if (mirrored_y) point.y = displayed_size.height - point.y;
  return point;
}

}  // namespace scene
