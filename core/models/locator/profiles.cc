#include "core/models/locator/profiles.h"

namespace scene::locator {
namespace {

// The box is sampled at 16 x 16 points, with half as many again on each side.
constexpr int kInner = 16;
constexpr int kMargin = kInner / 2;
constexpr int kSide = kInner + 2 * kMargin;
constexpr int kMeasures = 5;
constexpr int kProfilePlaces = kProfileLength / kMeasures;

using Plane = Eigen::Array<float, kSide, kSide, Eigen::RowMajor>;
using Planes = std::array<Plane, 3>;

// The two pixels between which a sample lies, and the second's weight.
struct Tap {
  int first;
  int second;
  float weight;
};

std::array<Tap, kSide> taps_of(double start, double side, int pixels) {
  std::array<Tap, kSide> taps{};
  for (int sample = 0; sample < kSide; ++sample) {
    const double at =
        std::clamp(start + side * (sample - kMargin + 0.5) / kInner - 0.5, 0.0, pixels - 1.0);
    const auto first = static_cast<int>(at);
    taps[sample] = {first, std::min(first + 1, pixels - 1), static_cast<float>(at - first)};
  }
  return taps;
}

Planes sampled(const View& view, const Box& box) {
  const auto in_pixels = [&](const cv::Mat& picture) {
    return box.scaled(1.0 * picture.cols / view.grid.width, 1.0 * picture.rows / view.grid.height);
  };
  auto level = view.pyramid.begin();
  while (level + 1 != view.pyramid.end() && in_pixels(*level).area() > 4 * kInner * kInner) ++level;
  const Box part = in_pixels(*level);
  const auto across = taps_of(part.x, part.w, level->cols);
  const auto down = taps_of(part.y, part.h, level->rows);
  Planes planes;
  for (int y = 0; y < kSide; ++y) {
    const uint8_t* upper = level->ptr(down[y].first);
    const uint8_t* lower = level->ptr(down[y].second);
    for (int x = 0; x < kSide; ++x) {
      const auto [first, second, weight] = across[x];
      for (int colour = 0; colour < 3; ++colour) {
        const auto along = [&](const uint8_t* row) {
          const float left = row[3 * first + colour];
          return left + weight * (static_cast<float>(row[3 * second + colour]) - left);
        };
        planes[colour](y, x) = along(upper) + down[y].weight * (along(lower) - along(upper));
      }
    }
  }
  return planes;
}

// For each sample, how much more its colour is found in the box's middle than around the box.
Plane belonging(const Planes& planes) {
  constexpr int kInset = 3;
  constexpr int kMiddle = kInner - 2 * kInset;
  Eigen::Array<int, kSide, kSide, Eigen::RowMajor> bins = decltype(bins)::Zero();
  for (const Plane& plane : planes) bins = 6 * bins + (plane / 43).cast<int>();
  std::array<float, 216> inside{};
  std::array<float, 216> outside{};
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const int depth = std::min({x, y, kSide - 1 - x, kSide - 1 - y}) - kMargin;
      if (depth >= kInset) inside[bins(y, x)] += 1.0F / (kMiddle * kMiddle);
      if (depth < -2) outside[bins(y, x)] += 1.0F / (kSide * kSide - (kInner + 4) * (kInner + 4));
    }
  }
  return bins.unaryExpr([&](int bin) {
    return (inside[bin] - outside[bin]) / (inside[bin] + outside[bin] + 0.005F);
  });
}

// For each column of samples, across the rows of the box.
Eigen::Array<float, kMeasures, kSide> measures_of(const Planes& planes, const Plane& belongs) {
  using Band = Eigen::Array<float, kInner, kSide - 2, Eigen::RowMajor>;
  Band across = Band::Zero();
  Band along = Band::Zero();
  Eigen::Array<float, kMeasures, kSide> measures = decltype(measures)::Zero();
  auto inner = measures.middleCols<kSide - 2>(1);
  for (const Plane& plane : planes) {
    const auto from = [&](int y, int x) { return plane.block<kInner, kSide - 2>(y, x); };
    const Band change = from(kMargin, 2) - from(kMargin, 0);
    across += change.abs();
    along += (from(kMargin + 1, 1) - from(kMargin - 1, 1)).abs();
    // A straight edge changes the same way all along.
    inner.row(0) += change.colwise().mean().abs();
  }
  inner.row(1) = across.colwise().mean();
  inner.row(2) = along.colwise().mean();
  measures.topRows<3>() =
      3 * (measures.topRows<3>() / (across.mean() + along.mean() + 10)).sqrt() - 1.5F;
  measures.row(3) = 3 * belongs.middleRows<kInner>(kMargin).colwise().mean();
  measures.row(4) = 2 * belongs.middleRows<kInner>(kMargin).colwise().maxCoeff();
  return measures;
}

}  // namespace

Matrix edge_profiles(const View& view, const Box& box) {
  Planes planes = sampled(view, box);
  Plane belongs = belonging(planes);
  Matrix profiles(4, kProfileLength);
  for (int axis = 0; axis < 2; ++axis) {
    const auto measures = measures_of(planes, belongs);
    profiles.row(axis) = measures.leftCols<kProfilePlaces>().reshaped().transpose();
    profiles.row(axis + 2) =
        measures.rightCols<kProfilePlaces>().rowwise().reverse().reshaped().transpose();
    for (Plane& plane : planes) plane.transposeInPlace();
    belongs.transposeInPlace();
  }
  return profiles;
}

}  // namespace scene::locator
