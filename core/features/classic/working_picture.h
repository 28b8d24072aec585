#pragma once

#include <optional>
#include <string_view>

#include "core/features/classic/word_map.h"
#include "core/imaging/picture.h"

namespace scene {

// Keypoints and the crops of small regions draw on more detail than the word maps.
constexpr int64_t kDetailPixels = int64_t{640} * 640;

// What several kinds of features need of one picture. Each part is computed when it is first asked
// for, so only one thread may use it.
class WorkingPicture {
 public:
  // The bytes must outlive it.
  explicit WorkingPicture(std::string_view bytes, int64_t enough_pixels = kDetailPixels)
      : bytes_(bytes), enough_pixels_(enough_pixels) {}
  explicit WorkingPicture(const cv::Mat& rgb) : decoded_({rgb, rgb.size(), {}}) {}

  std::string_view bytes() const { return bytes_; }
  const Picture& decoded();
  // These are at the scale of the word maps.
  const cv::Mat& rgb();
  const cv::Mat& grey();
  const DescriptorGrid& sift();

 private:
  std::string_view bytes_;
  int64_t enough_pixels_ = 0;
  std::optional<Picture> decoded_;
  cv::Mat rgb_;
  cv::Mat grey_;
  std::optional<DescriptorGrid> sift_;
};

}  // namespace scene
