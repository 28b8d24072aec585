#pragma once

#include "core/features/words/scale_space.h"

// Both give upright keypoints: their shapes keep the vertical.
namespace scene::words {

// Lowe's: extrema of the difference of Gaussians, in place and scale.
std::vector<Keypoint> sift_keypoints(const ScaleSpace& space);

// Mikolajczyk and Schmid's: Harris corners at the scale where the Laplacian peaks, each stretched
// until the gradients around it are the same in every direction.
std::vector<Keypoint> harris_affine_keypoints(const ScaleSpace& space);

}  // namespace scene::words
