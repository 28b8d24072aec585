#pragma once

#include <opencv2/core/mat.hpp>

namespace scene {

// Felzenszwalb and Huttenlocher's segmentation of a picture with three bytes a pixel. Segments are
// numbered from zero in order of their first pixel. A larger `scale` gives larger ones.
cv::Mat_<int> segment(const cv::Mat_<cv::Vec3b>& picture, float scale, int least_pixels);

}  // namespace scene
