#pragma once

#include <opencv2/core/mat.hpp>

#include "core/base/matrix.h"

namespace scene {

constexpr int kTextonFilters = 40;
constexpr int kTextonStep = 2;

// The responses of a filter bank at every second pixel of a float picture, column by column: at
// three scales, edges and bars in six directions and a Laplacian; and the local brightness.
// Contrast is compressed by Weber's law, and the result is quantised for a codebook.
ByteMatrix texton_responses(const cv::Mat& grey);

}  // namespace scene
