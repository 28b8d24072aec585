#include "core/features/words/descriptors.h"
#include "core/features/words/detectors.h"
#include "core/features/words/word_tree.h"
#include "core/kernels/filters.h"
#include "tests/core/repeatability.h"
#include "tests/core/support.h"

namespace scene::words {
namespace {

cv::Mat view_of(Matrix& picture) {
  return {static_cast<int>(picture.rows()), static_cast<int>(picture.cols()), CV_32F,
          picture.data()};
}

// Overlapping ellipses and triangles of every brightness.
Matrix clutter(int side, uint64_t seed) {
  Random random(seed);
  Matrix picture = Matrix::Constant(side, side, 0.5F);
  for (int shape = 0; shape < side; ++shape) {
    const cv::Point centre(random.below(side), random.below(side));
    const auto near = [&] {
      return centre + cv::Point(random.below(41) - 20, random.below(41) - 20);
    };
    if (shape % 2 == 0) {
      cv::ellipse(view_of(picture), centre, {3 + random.below(8), 3 + random.below(8)},
                  random.between(0, 180), 0, 360, random.uniform(), cv::FILLED);
    } else {
      cv::fillConvexPoly(view_of(picture), std::vector{near(), near(), near()}, random.uniform());
    }
  }
  cv::GaussianBlur(view_of(picture), view_of(picture), {}, 0.8);
  return picture;
}

TEST(Filters, BlurEqualsOpenCv) {
  Random random(1);
  for (const auto& [rows, columns] : {std::pair(1, 1), {3, 50}, {37, 151}}) {
    Matrix picture = random_matrix(rows, columns, random);
    Matrix ours(rows, columns);
    Matrix theirs(rows, columns);
    kernels::blur(kernels::plane_of(picture), 1.9F, kernels::plane_of(ours));
    cv::GaussianBlur(view_of(picture), view_of(theirs), {13, 13}, 1.9, 1.9, cv::BORDER_REPLICATE);
    EXPECT_LT(largest_difference(ours, theirs), 1e-5F);
  }
}

TEST(Filters, PeaksEqualBruteForce) {
  Random random(2);
  const Matrix picture = random_matrix(30, 45, random);
  std::vector<std::pair<int, int>> expected;
  for (int y = 1; y < 29; ++y) {
    for (int x = 1; x < 44; ++x) {
      const float own = std::abs(picture(y, x));
      if (own > 0.9F && own == picture.block(y - 1, x - 1, 3, 3).cwiseAbs().maxCoeff())
        expected.emplace_back(x, y);
    }
  }
  std::vector<std::pair<int, int>> found;
  for (const auto [x, y] : kernels::find_peaks(picture, 0.9F)) found.emplace_back(x, y);
  EXPECT_GT(found.size(), 20);
  EXPECT_EQ(found, expected);
}

TEST(Keypoints, SiftFindsABlobAtItsPlaceAndScale) {
  for (const float sigma : {3.0F, 5.5F, 9.0F}) {
    const Matrix picture = Matrix::NullaryExpr(120, 120, [=](Index y, Index x) {
      return std::exp(-(std::pow(x - 61.3F, 2.0F) + std::pow(y - 57.6F, 2.0F)) /
                      (2 * sigma * sigma));
    });
    const std::vector<Keypoint> found = sift_keypoints(ScaleSpace(picture, 0));
    ASSERT_EQ(found.size(), 1);
    EXPECT_LT((found[0].centre - Eigen::Vector2f(61.3F, 57.6F)).norm(), 0.3F);
    // A difference of Gaussians is named for the narrower of the two.
    EXPECT_NEAR(found[0].scale() * std::exp2(1.0 / 6), sigma, 0.08 * sigma);
  }
}

TEST(Keypoints, HarrisAffineRepeatsUnderAWarpWhereCirclesCannot) {
  const Matrix picture = clutter(400, 3);
  // Up to a tilt of two, a circle still overlaps its warped self enough.
  const Warp warp(tilted(2.5F), picture);
  std::array<std::vector<Keypoint>, 2> found{
      harris_affine_keypoints(ScaleSpace(picture, 0.5F)),
      harris_affine_keypoints(ScaleSpace(warp.warped, 0.5F))};
  Repeats ellipses;
  add_repeats(warp, found[0], found[1], ellipses);
  for (auto& keypoints : found) {
    for (Keypoint& keypoint : keypoints)
      keypoint.shape = Eigen::Matrix2f::Identity() * keypoint.scale();
  }
  Repeats circles;
  add_repeats(warp, found[0], found[1], circles);
  EXPECT_GT(ellipses.possible, 100);
  EXPECT_GT(ellipses.share(), 0.3);
  EXPECT_GT(ellipses.matched, 3 * circles.matched);
}

TEST(Keypoints, DescriptorsMatchAfterATurnUnlessUpright) {
  Matrix picture = clutter(128, 4);
  cv::Mat rgb;
  view_of(picture).convertTo(rgb, CV_8U, 255);
  cv::cvtColor(rgb, rgb, cv::COLOR_GRAY2RGB);
  cv::Mat turned;
  cv::rotate(rgb, turned, cv::ROTATE_90_CLOCKWISE);
  WorkingPicture first(rgb);
  WorkingPicture second(turned);
  for (const Detector detector : {kSift, kHarrisAffine}) {
    for (const bool upright : {false, true}) {
      const Descriptors before = describe(first, detector, upright);
      const Descriptors after = describe(second, detector, upright);
      ASSERT_GT(before.keypoints.size(), 30);
      const std::vector<int32_t> nearest =
          PointSet::of(after.rows).index.nearest(cells(before.rows));
      double right = 0;
      for (size_t index = 0; index < nearest.size(); ++index) {
        const Eigen::Vector2f from = before.keypoints[index].centre;
        const Eigen::Vector2f to(before.picture.height - 1 - from.y(), from.x());
        right +=
            (after.keypoints[nearest[index]].centre - to).norm() < 3 ? 1.0 / nearest.size() : 0;
      }
      EXPECT_TRUE(upright ? right < 0.2 : right > 0.6) << kDetectorNames[detector] << " " << right;
    }
  }
}

TEST(WordTree, UsesEveryWordForSamplesThatAreAlike) {
  Random random(5);
  Job job;
  const ByteMatrix samples = search_points(random_matrix(4000, 8, random, 0, 1), 127, 0);
  for (const auto& [words, branching] :
       {std::pair(2, 10), {37, 3}, {100, 10}, {101, 10}, {37, 37}}) {
    const std::vector<int32_t> found =
        learn_word_tree(samples, words, branching, 0, job).words_of(samples, job);
    const std::set distinct(found.begin(), found.end());
    EXPECT_EQ(distinct.size(), words);
    EXPECT_EQ(*distinct.rbegin(), words - 1);
    // Samples of one word are nearer to each other than samples in general.
    std::vector<Index> last(words);
    double within = 0;
    double between = 0;
    for (Index row = 1; row < samples.rows(); ++row) {
      const auto gap = [&](Index other) {
        return (samples.row(row).cast<double>() - samples.row(other).cast<double>()).squaredNorm();
      };
      within += gap(std::exchange(last[found[row]], row));
      between += gap(row - 1);
    }
    EXPECT_LT(within, (words == 2 ? 0.95 : 0.7) * between);
  }
}

}  // namespace
}  // namespace scene::words
