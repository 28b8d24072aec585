#pragma once

#include <vector>

#include "core/kernels/filters.h"

namespace scene::words {

// An ellipse with a direction, in pixels.
struct Keypoint {
  Eigen::Vector2f centre;
  // Takes the unit circle to the ellipse of one sigma.
  Eigen::Matrix2f shape;

  // The radius of the circle with the same area.
  float scale() const { return std::sqrt(shape(0, 0) * shape(1, 1) - shape(0, 1) * shape(1, 0)); }
};

// How far from the middle of three values the magnitude of a parabola through them peaks.
inline float turning_point(float before, float middle, float after) {
  const float bend = before - 2 * middle + after;
  return bend * middle >= 0 ? 0 : std::clamp((before - after) / (2 * bend), -0.5F, 0.5F);
}

// A picture under ever wider Gaussians. Each octave has half the pixels across of the last.
class ScaleSpace {
 public:
  // From one octave to the next. Three more let each of these be compared with its neighbours.
  static constexpr int kSteps = 3;
  static constexpr int kLevels = kSteps + 3;
  using Octave = std::vector<kernels::Plane>;

  // Brightness runs from 0 to 1. `blur` is the sigma that the picture has already.
  ScaleSpace(Matrix picture, float blur);
  ScaleSpace(const ScaleSpace&) = delete;
  ScaleSpace& operator=(const ScaleSpace&) = delete;

  // None for a tiny picture.
  const std::vector<Octave>& octaves() const { return octaves_; }

  // In the pixels of the level's own octave.
  static float sigma_of(float level) { return 1.6F * std::exp2(level / kSteps); }

  // Fills a square with the keypoint's surroundings, warped so that the ellipse is a circle. `step`
  // and `blur` are in its sigmas. The centre lands on (side / 2, side / 2).
  void sample(const Keypoint& keypoint, float step, float blur, Eigen::Ref<Matrix> square) const;

 private:
  // One block, which the allocator keeps for the next picture. Separate ones go back to the system.
  Row pixels_;
  std::vector<Octave> octaves_;
};

}  // namespace scene::words
