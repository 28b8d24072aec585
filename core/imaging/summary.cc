#include "core/imaging/summary.h"

#include <Eigen/Core>
#include <opencv2/imgproc.hpp>
#include <span>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/imaging/picture.h"

namespace scene {
namespace {

constexpr int kSide = PictureSummary::kSide;
constexpr int64_t kPixels = int64_t{320} * 320;

// The fourth-power norm of the steps to the next pixel, in which the strongest edges count most.
double steepness(const cv::Mat& grey, cv::Point step) {
  const cv::Size size = grey.size() - cv::Size(step);
  if (size.empty()) return 0;
  double sum = 0;
  for (int y = 0; y < size.height; ++y) {
    const Eigen::Map<const Eigen::ArrayXf> here(grey.ptr<float>(y), size.width);
    const Eigen::Map<const Eigen::ArrayXf> next(grey.ptr<float>(y + step.y) + step.x, size.width);
    sum += (next - here).square().square().sum();
  }
  return std::pow(sum, 0.25);
}

float sharpness_of(const cv::Mat& grey) {
  cv::Mat blurred;
  cv::GaussianBlur(grey, blurred, {9, 9}, 2, 2, cv::BORDER_REPLICATE);
  const std::array<cv::Point, 2> steps{{{1, 0}, {0, 1}}};
  const std::array smooth{steepness(blurred, steps[0]), steepness(blurred, steps[1])};
  double least = 1e9;
  for (size_t way = 0; way < 2; ++way) {
    // Stripes have no edges along them, and are not blurred for that.
    if (smooth[way] < 0.2 * smooth[1 - way]) continue;
    least = std::min(least, steepness(grey, steps[way]) / (smooth[way] + 1e-9));
  }
  return static_cast<float>(least - 1);
}

void add_fingerprint(const cv::Mat& grey, PictureSummary& summary) {
  cv::Mat_<float> small;
  cv::resize(grey, small, {kSide, kSide}, 0, 0, cv::INTER_AREA);
  cv::Mat_<float> waves;
  cv::dct(small, waves);
  for (int bit = 1; bit < 64; ++bit) {
    const bool positive = waves(bit / 8, bit % 8) > 0;
    summary.signs[0] |= uint64_t{positive} << bit;
    summary.signs[1] |= uint64_t{positive != (bit % 2 == 1)} << bit;
  }
  cv::Mat fine;
  cv::Mat smooth;
  cv::GaussianBlur(small, fine, {}, 0.8, 0.8, cv::BORDER_REPLICATE);
  cv::GaussianBlur(small, smooth, {}, 2.5, 2.5, cv::BORDER_REPLICATE);
  fine -= smooth;
  cv::Mat bytes(kSide, kSide, CV_8S, summary.detail.data());
  fine.convertTo(bytes, CV_8S, 127 / (cv::norm(fine, cv::NORM_INF) + 1e-6));
}

}  // namespace

PictureSummary PictureSummary::of(std::string_view bytes) {
  PictureSummary summary;
  cv::Mat levels;
  try {
    cv::cvtColor(decode_picture(bytes, kPixels).rgb, levels, cv::COLOR_RGB2GRAY);
  } catch (const Error& error) {
    summary.damage = error.what();
    return summary;
  }
  summary.digest = hash_of(bytes);
  cv::Mat grey;
  shrunk_to(levels, kPixels).convertTo(grey, CV_32F);
  // Averaged over small cells, so that noise is not taken for content.
  cv::Mat_<float> cells;
  cv::resize(grey, cells, {2 * kSide, 2 * kSide}, 0, 0, cv::INTER_AREA);
  const std::span<float> values(cells[0], cells.total());
  add_fingerprint(cells, summary);
  const auto [darkest, brightest] = std::ranges::minmax(values);
  summary.range = brightest - darkest;
  const auto highlight = values.begin() + std::ssize(values) * 99 / 100;
  std::ranges::nth_element(values, highlight);
  summary.highlight = *highlight;
  summary.sharpness = sharpness_of(grey);
  return summary;
}

double likeness(const PictureSummary& a, const PictureSummary& b, bool mirrored) {
  int both = 0;
  int first = 0;
  int second = 0;
  for (size_t cell = 0; cell < a.detail.size(); ++cell) {
    // The side is a power of two, so this reverses the column.
    both += a.detail[cell] * b.detail[mirrored ? cell ^ (kSide - 1) : cell];
    first += a.detail[cell] * a.detail[cell];
    second += b.detail[cell] * b.detail[cell];
  }
  return both / std::sqrt(1e-9 + static_cast<double>(first) * second);
}

}  // namespace scene
