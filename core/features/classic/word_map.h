#pragma once

#include <opencv2/core/mat.hpp>

#include "core/base/matrix.h"
#include "core/learning/codebook.h"

namespace scene {

// A regular grid over a picture: cell (0, 0) is centred on the pixel (origin, origin).
struct Grid {
  cv::Size size;
  int origin = 0;
  int step = 1;
  bool column_major = false;
};

// A descriptor for each cell. A picture too small for one has none.
struct DescriptorGrid {
  Grid grid;
  ByteMatrix descriptors;
};

// Word maps are made at about one scale, so that the same object gets the same words in a
// thumbnail and in a full-size photograph.
constexpr int64_t kWordMapPixels = int64_t{320} * 320;

// As floats from 0 to 1, which the grids take.
cv::Mat brightness_of(const cv::Mat& rgb);
DescriptorGrid texton_grid(const cv::Mat& grey);
DescriptorGrid sift_grid(const cv::Mat& grey);

// SIFT descriptors of unit length, as points of a codebook.
void quantise_sift(std::span<const float> descriptors, std::span<uint8_t> points);

// Some pixels of a picture: those of the window at which `mask` is set, or all if it is empty.
struct Area {
  cv::Rect window;
  cv::Mat mask;
};

// Calls visit(x, y) for an even sample of the area's pixels, which is never empty.
template <class Visit>
void for_each_sample(const Area& area, const Visit& visit) {
  // Enough for a steady histogram, whatever the region's size.
  constexpr int kSamplesAcross = 64;
  const cv::Rect& window = area.window;
  const int step_x = (window.width + kSamplesAcross - 1) / kSamplesAcross;
  const int step_y = (window.height + kSamplesAcross - 1) / kSamplesAcross;
  bool any = false;
  for (const bool masked : {!area.mask.empty(), false}) {
    for (int y = (step_y - 1) / 2; y < window.height; y += step_y) {
      for (int x = (step_x - 1) / 2; x < window.width; x += step_x) {
        if (masked && area.mask.at<uint8_t>(y, x) == 0) continue;
        visit(window.x + x, window.y + y);
        any = true;
      }
    }
    if (any) return;
  }
}

// The visual word nearest to each pixel of a picture.
class WordMap {
 public:
  WordMap(const DescriptorGrid& descriptors, const PointSet& codebook, cv::Size picture);

  // The square roots of the words' shares in the area; zeros if the picture has no words.
  Row histogram(const Area& area) const;

 private:
  Index vocabulary_;
  std::vector<int32_t> words_;
  // The word of pixel (x, y) is at offset_x_[x] + offset_y_[y].
  std::vector<int> offset_x_;
  std::vector<int> offset_y_;
};

}  // namespace scene
