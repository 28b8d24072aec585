#include <opencv2/core.hpp>

#include "core/base/json.h"
#include "core/features/classic/colour.h"
#include "core/features/classic/textons.h"
#include "core/imaging/outline.h"
#include "tests/core/support.h"

namespace scene {
namespace {

TEST(RunMask, RandomMasksSurviveTheStringForm) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    cv::Mat_<uint8_t> pixels(1 + random.below(60), 1 + random.below(60));
    const float density = std::pow(random.uniform(), 4.0F) * 1.2F;
    for (uint8_t& pixel : pixels)
      pixel = static_cast<uint8_t>((random.uniform() < density) == (trial % 2 == 0));
    const RunMask mask =
        RunMask::parse(Json::parse(RunMask::from_pixels(pixels, {}, pixels.size()).to_json()));
    EXPECT_EQ(cv::norm(mask.to_pixels(pixels.size()), pixels, cv::NORM_L1), 0);
  }
}

TEST(RunMask, RunsGoDownTheColumns) {
  const RunMask mask = RunMask::parse(Json::parse(R"({"size": [3, 4], "counts": [4, 3, 5]})"));
  const cv::Mat_<uint8_t> expected({3, 4}, {0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0});
  EXPECT_EQ(cv::norm(mask.to_pixels({4, 3}), expected, cv::NORM_L1), 0);
  EXPECT_EQ(cv::countNonZero(mask.to_pixels({8, 6})), 12);
  EXPECT_THAT(mask.bounds(), testing::FieldsAre(1, 0, 2, 3));
  // 40 is 01000 with "more", then 00001. The fourth run is stored as 2 - 5 = -3, which is 11101.
  EXPECT_THAT(RunMask::parse(Json::parse(R"({"size": [6, 8], "counts": "X151M"})")).runs,
              testing::ElementsAre(40, 5, 1, 2));
}

TEST(RunMask, RunsThatDoNotFitTheSizeAreRefused) {
  EXPECT_THAT([] { RunMask::parse(Json::parse(R"({"size": [3, 4], "counts": [4, 30]})")); },
              fails_with("cover 34 pixels"));
  EXPECT_THAT([] { RunMask::parse(Json::parse(R"({"size": [3, 4], "counts": [-4, 16]})")); },
              fails_with("length -4"));
}

TEST(Colour, PoolsOverThePolygonAndNotItsBox) {
  cv::Mat rgb(40, 40, CV_8UC3, cv::Scalar(0, 0, 255));
  for (int y = 0; y < 40; ++y)
    rgb.row(y).colRange(0, std::min(40, 42 - y)).setTo(cv::Scalar(255, 0, 0));
  const cv::Rect window(0, 0, 40, 40);
  // The polygon's frame is twice the picture's size.
  const Area triangle{window,
                      rasterise("[[0, 0, 80, 0, 0, 80]]", "", {80, 80}, rgb.size(), window)};
  constexpr Index kMeanRed = 10;
  EXPECT_FLOAT_EQ(colour_features(rgb, triangle).channels(kMeanRed), 1);
  EXPECT_NEAR(colour_features(rgb, {window, {}}).channels(kMeanRed), 0.55, 0.03);
}

TEST(Textons, AnEdgeExcitesTheFilterAcrossItAndNotTheOneAlongIt) {
  cv::Mat grey(40, 60, CV_32F, cv::Scalar(0.2));
  grey.colRange(30, 60).setTo(0.8);
  const Matrix responses = texton_responses(grey).cast<float>().array() - 64;
  ASSERT_EQ(responses.rows(), 20 * 30);
  const auto on_edge = responses.row(15 * 20 + 10);
  constexpr Index kAcross = 0;
  constexpr Index kAlong = 6;
  EXPECT_GT(on_edge(kAcross), 20);
  EXPECT_EQ(on_edge(kAlong), 0);
  EXPECT_TRUE(responses.row(2 * 20 + 10).head(kTextonFilters - 1).isZero());
}

}  // namespace
}  // namespace scene
