#include "core/features/words/descriptors.h"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "core/features/classic/word_map.h"
#include "core/features/words/detectors.h"
#include "core/imaging/picture.h"
#include "core/kernels/dense_sift.h"

namespace scene::words {
namespace {

Descriptors describe_densely(WorkingPicture& picture) {
  // Neighbours still share half of their pixels.
  constexpr int kEvery = 2;
  const auto& [grid, rows] = picture.sift();
  Descriptors found{.picture = picture.rgb().size(),
                    .columns = (grid.size.width + kEvery - 1) / kEvery};
  std::vector<Index> kept;
  for (int y = 0; y < grid.size.height; y += kEvery) {
    for (int x = 0; x < grid.size.width; x += kEvery) {
      kept.push_back(y * grid.size.width + x);
      // SIFT's cells are three sigmas wide.
      found.keypoints.push_back({{grid.origin + x * grid.step, grid.origin + y * grid.step},
                                 Eigen::Matrix2f::Identity() * grid.step / 3});
    }
  }
  found.rows = rows(kept, Eigen::all);
  return found;
}

void turn_to_strongest_gradient(const ScaleSpace& space, Keypoint& keypoint) {
  constexpr int kSide = 13;
  constexpr int kBins = 36;
  static const Row window = (Row::LinSpaced(kSide, -3.2F, 3.2F).array().square() / -2).exp();
  Eigen::Matrix<float, kSide, kSide, Eigen::RowMajor> patch;
  space.sample(keypoint, 0.8F, 1, patch);
  std::array<float, kBins> votes{};
  for (int y = 1; y + 1 < kSide; ++y) {
    for (int x = 1; x + 1 < kSide; ++x) {
      const float dx = patch(y, x + 1) - patch(y, x - 1);
      const float dy = patch(y + 1, x) - patch(y - 1, x);
      votes[cvRound(cv::fastAtan2(dy, dx) * kBins / 360) % kBins] +=
          window(x) * window(y) * std::sqrt(dx * dx + dy * dy);
    }
  }
  const auto smoothed = [&](int bin) {
    const auto at = [&](int offset) { return votes[(bin + offset + kBins) % kBins]; };
    return at(-2) + at(2) + 4 * (at(-1) + at(1)) + 6 * at(0);
  };
  int best = 0;
  for (int bin = 1; bin < kBins; ++bin) best = smoothed(bin) > smoothed(best) ? bin : best;
  const float angle =
      (best + turning_point(smoothed(best - 1), smoothed(best), smoothed(best + 1))) * 2 *
      std::numbers::pi_v<float> / kBins;
  keypoint.shape *=
      Eigen::Matrix2f{{std::cos(angle), -std::sin(angle)}, {std::sin(angle), std::cos(angle)}};
}

// The warped patches are laid side by side, where the dense kernel describes them all at once.
ByteMatrix describe_patches(const ScaleSpace& space, std::span<const Keypoint> keypoints) {
  constexpr Index kCell = 4;
  constexpr Index kCells = 5;
  constexpr Index kSide = kCells * kCell;
  // Lowe's are three wide. Smaller patches make better words.
  constexpr float kCellSigmas = 2;
  constexpr Index kBatch = 32;
  ByteMatrix rows(keypoints.size(), kernels::kSiftLength);
  for (Index first = 0; first < rows.rows(); first += kBatch) {
    const Index count = std::min(kBatch, rows.rows() - first);
    Matrix strip(kSide, count * kSide);
    for (Index patch = 0; patch < count; ++patch)
      space.sample(keypoints[first + patch], kCellSigmas / kCell, kCellSigmas / 3,
                   strip.middleCols(patch * kSide, kSide));
    const kernels::DenseSift sift(cells(strip), strip.cols(), kSide, kCell);
    Matrix described(sift.columns(), kernels::kSiftLength);
    sift.describe_row(1, 0, cells(described));
    for (Index patch = 0; patch < count; ++patch)
      quantise_sift(row_cells(described, patch * kCells + 1), row_cells(rows, first + patch));
  }
  return rows;
}

}  // namespace

Descriptors describe(WorkingPicture& picture, Detector detector, bool upright) {
  if (detector == kDense) return describe_densely(picture);
  const cv::Mat grey = brightness_of(shrunk_to(picture.decoded().rgb, kDetailPixels));
  // As Lowe does, a small picture is enlarged, which finds its finest keypoints.
  const double zoom = std::clamp(std::sqrt(1.0 * kDetailPixels / grey.size().area()), 1.0, 2.0);
  Descriptors found{.picture = {cvRound(grey.cols * zoom), cvRound(grey.rows * zoom)}};
  Matrix enlarged(found.picture.height, found.picture.width);
  cv::resize(grey, cv::Mat(found.picture, CV_32F, enlarged.data()), found.picture);
  const ScaleSpace space(std::move(enlarged), static_cast<float>(zoom / 2));
  found.keypoints = detector == kSift ? sift_keypoints(space) : harris_affine_keypoints(space);
  for (Keypoint& keypoint : found.keypoints) {
    if (!upright) turn_to_strongest_gradient(space, keypoint);
  }
  found.rows = describe_patches(space, found.keypoints);
  return found;
}

}  // namespace scene::words
