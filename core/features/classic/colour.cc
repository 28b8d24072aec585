#include "core/features/classic/colour.h"

#include <array>
#include <cmath>

namespace scene {
namespace {

constexpr int kChannelBins = 10;
constexpr int kBrightnessBins = 4;
// Most surfaces are nearly grey, so the bins are narrow around zero.
constexpr std::array kOpponentEdges{-48, -18, -5, 5, 18, 48};
constexpr int kOpponentBins = kOpponentEdges.size() + 1;

constexpr auto kOpponentBin = [] {
  std::array<uint8_t, 511> bins{};
  for (int value = -255; value <= 255; ++value) {
    for (const int edge : kOpponentEdges) bins[value + 255] += value > edge ? 1 : 0;
  }
  return bins;
}();

}  // namespace

ColourFeatures colour_features(const cv::Mat& rgb, const Area& area) {
  Eigen::Array<int, 3, 256, Eigen::RowMajor> levels;
  levels.setZero();
  Eigen::RowVectorXi palette = Eigen::RowVectorXi::Zero(kPaletteLength);
  for_each_sample(area, [&](int x, int y) {
    const auto& pixel = rgb.at<cv::Vec3b>(y, x);
    const int r = pixel[0];
    const int g = pixel[1];
    const int b = pixel[2];
    ++levels(0, r);
    ++levels(1, g);
    ++levels(2, b);
    const int brightness = (r + 2 * g + b) * kBrightnessBins / 1024;
    ++palette((brightness * kOpponentBins + kOpponentBin[r - g + 255]) * kOpponentBins +
              kOpponentBin[(r + g) / 2 - b + 255]);
  });
  const auto samples = static_cast<float>(palette.sum());
  ColourFeatures features{Row(kColourLength), (palette.cast<float>() / samples).cwiseSqrt()};
  static const Row values = Row::LinSpaced(256, 0, 1);
  for (Index channel = 0; channel < 3; ++channel) {
    const Row shares = levels.row(channel).cast<float>() / samples;
    auto out = features.channels.segment<kChannelBins + 2>(channel * (kChannelBins + 2));
    for (Index bin = 0; bin < kChannelBins; ++bin) {
      const Index first = bin * 256 / kChannelBins;
      out(bin) = std::sqrt(shares.segment(first, (bin + 1) * 256 / kChannelBins - first).sum());
    }
    const float mean = shares.dot(values);
    out(kChannelBins) = mean;
    out(kChannelBins + 1) = std::sqrt((shares.array() * (values.array() - mean).square()).sum());
  }
  return features;
}

}  // namespace scene
