#include "core/features/groups/landmarks.h"

#include <numbers>

#include "core/features/words/detectors.h"
#include "core/imaging/picture.h"

namespace scene::groups {
namespace {

// Every picture is squashed to this square, so that a stretched copy has the same landmarks.
constexpr int kSide = 128;
constexpr size_t kLandmarks = 56;
constexpr Index kSamples = 16;
constexpr Index kWaves = 8;
// Half a landmark's side, in sigmas of its keypoint.
constexpr float kReach = 6;

using Patch = Eigen::Matrix<float, kSamples, kSamples, Eigen::RowMajor>;

// `axis` is in pixels.
Patch patch_at(const words::ScaleSpace& space, const Eigen::Vector2f& centre,
               const Eigen::Vector2f& axis) {
  const Eigen::Matrix2f step = Eigen::Matrix2f{{axis.x(), -axis.y()}, {axis.y(), axis.x()}} /
                               static_cast<float>(kSamples / 2.0);
  Matrix patch(kSamples, kSamples);
  // By half a step, which makes the samples symmetric about the centre.
  space.sample({centre + step.rowwise().sum() / 2, step}, 1, 0.6F, patch);
  return patch;
}

Landmark landmark_at(const words::ScaleSpace& space, const Eigen::Vector2f& centre,
                     const Eigen::Vector2f& axis) {
  using Waves = Eigen::Matrix<float, kWaves, kSamples>;
  static const Waves cosines = Waves::NullaryExpr([](Index wave, Index sample) {
    return std::cos(std::numbers::pi_v<float> * wave * (sample + 0.5F) / kSamples);
  });
  const Waves by_row = cosines.lazyProduct(patch_at(space, centre, axis));
  const Eigen::Matrix<float, kWaves, kWaves> waves = by_row.lazyProduct(cosines.transpose());
  Landmark landmark{0, (centre.array() + 0.5F) / kSide, axis / kSide};
  for (Index bit = 1; bit < kWaves * kWaves; ++bit)
    landmark.signs |= uint64_t{waves(bit / kWaves, bit % kWaves) > 0} << bit;
  return landmark;
}

// Towards the brighter side of a disc. The longer it is, the surer is its direction.
Eigen::Vector2f slope_of(const Patch& patch) {
  static const Patch along = Patch::NullaryExpr([](Index row, Index column) {
    const Eigen::Vector2f place = (Eigen::Array2f(column, row) + 0.5F) / (kSamples / 2.0F) - 1;
    return place.x() * std::max(0.0F, 1 - place.squaredNorm());
  });
  return {patch.cwiseProduct(along).sum(), patch.cwiseProduct(along.transpose()).sum()};
}

}  // namespace

std::vector<Landmark> find_landmarks(const cv::Mat_<float>& grey) {
  Matrix square(kSide, kSide);
  scaled_to(grey, {kSide, kSide}).copyTo(cv::Mat(kSide, kSide, CV_32F, square.data()));
  // Scaled so that a dark picture has the keypoints of a bright one.
  const float range = std::max(1.0F, square.maxCoeff() - square.minCoeff());
  const words::ScaleSpace space(square * (2 / range), 0.5F);

  std::vector<Landmark> landmarks;
  Eigen::Vector2f whole(kSide / 2.0F, 0);
  for (; landmarks.size() < kWholeLandmarks; whole = Eigen::Vector2f(-whole.y(), whole.x()))
    landmarks.push_back(landmark_at(space, Eigen::Vector2f::Constant((kSide - 1) / 2.0F), whole));

  const std::vector<words::Keypoint> keypoints = words::sift_keypoints(space);
  std::vector<Eigen::Vector2f> axes;
  std::vector<float> strengths;
  for (const words::Keypoint& keypoint : keypoints) {
    const float reach = kReach * keypoint.scale();
    const Eigen::Vector2f slope = slope_of(patch_at(space, keypoint.centre, {reach, 0}));
    // What lies beyond the picture's edge is not the same in a crop.
    const float room = std::min(keypoint.centre.minCoeff(), kSide - keypoint.centre.maxCoeff());
    axes.emplace_back(slope.normalized() * reach);
    strengths.push_back(slope.norm() * std::pow(std::min(1.0F, room / reach), 2.0F));
  }
  for (const Index best : largest_first(strengths, kLandmarks)) {
    if (strengths[best] > 0)
      landmarks.push_back(landmark_at(space, keypoints[best].centre, axes[best]));
  }
  landmarks.shrink_to_fit();
  return landmarks;
}

}  // namespace scene::groups
