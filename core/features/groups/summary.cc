#include "core/features/groups/summary.h"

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

}  // namespace

PictureSummary PictureSummary::of(std::string_view bytes) {
  PictureSummary summary;
  cv::Mat levels;
  try {
    const Picture picture = decode_picture(bytes, kPixels);
    summary.size = picture.size;
    cv::cvtColor(picture.rgb, levels, cv::COLOR_RGB2GRAY);
  } catch (const Error& error) {
    summary.damage = error.what();
    return summary;
  }
  summary.digest = hash_of(bytes);
  cv::Mat grey;
  shrunk_to(levels, kPixels).convertTo(grey, CV_32F);
  // Averaged over small cells, so that noise is not taken for content.
  cv::Mat_<float> cells;
  cv::resize(grey, cells, {kSide, kSide}, 0, 0, cv::INTER_AREA);
  const std::span<float> values(cells[0], cells.total());
  scaled_to(grey, cells.size()).convertTo(summary.thumbnail, CV_8U);
  summary.landmarks = groups::find_landmarks(grey);
  const auto [darkest, brightest] = std::ranges::minmax(values);
  summary.range = brightest - darkest;
  const auto highlight = values.begin() + std::ssize(values) * 99 / 100;
  std::ranges::nth_element(values, highlight);
  summary.highlight = *highlight;
  summary.sharpness = sharpness_of(grey);
  return summary;
}

Summaries summarise(std::span<const Scene> scenes, const ContentLoader& load,
                    Cache<PictureSummary>& cache, Job& job) {
  Summaries summaries(scenes.size());
  job.begin("looking at pictures", scenes.size());
  for_each_content(scenes, load, job, [&](size_t index, const SceneContent& content) {
    const uint64_t digest = hash_of(content.pixels);
    summaries[index] = cache.find(digest);
    if (summaries[index]) return;
    PictureSummary summary = PictureSummary::of(content.pixels);
    const size_t size =
        sizeof summary + summary.thumbnail.total() + std::span(summary.landmarks).size_bytes();
    summaries[index] = cache.add(digest, std::move(summary), size);
  });
  return summaries;
}

}  // namespace scene
