#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/base/cache.h"
#include "core/corpus/scene.h"
#include "core/features/groups/landmarks.h"

namespace scene {

// A picture in a few kilobytes: enough to tell a bad one, and to find those that show the same.
struct PictureSummary {
  static constexpr int kSide = 64;

  // Why it cannot be decoded, if so. Then nothing else is set.
  std::string damage;
  uint64_t digest = 0;
  cv::Size size;
  // In grey levels: from the darkest part to the brightest, and that of the brightest hundredth.
  float range = 0;
  float highlight = 0;
  // How much steeper its strongest edges are than after blurring, in the worse direction, less one.
  float sharpness = 0;
  // In grey, squashed to a square.
  cv::Mat_<uint8_t> thumbnail;
  std::vector<groups::Landmark> landmarks;

  static PictureSummary of(std::string_view bytes);
  bool is_blank() const { return range < 12; }
};

using Summaries = std::vector<std::shared_ptr<const PictureSummary>>;

// One for each scene. All have a picture. The cache goes by the pictures' digests.
Summaries summarise(std::span<const Scene> scenes, const ContentLoader& load,
                    Cache<PictureSummary>& cache, Job& job);

}  // namespace scene
