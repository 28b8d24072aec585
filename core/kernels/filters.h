#pragma once

#include <cstdint>
#include <vector>

#include "core/base/matrix.h"

// Filters over a picture of floats.
namespace scene::kernels {

using Plane = Eigen::Map<Matrix>;

inline Plane plane_of(Matrix& picture) { return {picture.data(), picture.rows(), picture.cols()}; }

// A Gaussian, cut off at three sigmas. Pixels beyond the picture repeat its edge. Both planes have
// one size.
void blur(const Plane& picture, float sigma, Plane blurred);

struct Peak {
  int32_t x = 0;
  int32_t y = 0;
};

// The pixels whose magnitude is above the threshold and that of their eight neighbours. Of two
// equal neighbours, the earlier counts.
std::vector<Peak> find_peaks(const Matrix& picture, float threshold);

}  // namespace scene::kernels
