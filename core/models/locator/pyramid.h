#pragma once

#include <opencv2/imgproc.hpp>
#include <vector>

namespace scene::locator {

// View::pyramid
inline std::vector<cv::Mat> pyramid_of(cv::Mat picture) {
  constexpr int kSmallestSide = 24;
  std::vector<cv::Mat> pyramid{std::move(picture)};
  while (std::min(pyramid.back().cols, pyramid.back().rows) >= kSmallestSide) {
    cv::Mat half;
    cv::resize(pyramid.back(), half, pyramid.back().size() / 2, 0, 0, cv::INTER_LINEAR);
    pyramid.push_back(half);
  }
  return pyramid;
}

}  // namespace scene::locator
