#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

#include "core/corpus/frame.h"

// Pictures for people to look at.
namespace scene {

// A scene's picture, or a plain ground where it has none, on which its boxes can be drawn.
class Canvas {
 public:
  // The picture may be reduced to about `enough_pixels`.
  Canvas(const Scene& scene, std::string_view pixels, int64_t enough_pixels);

  Box whole() const { return {0, 0, frame_.width, frame_.height}; }
  const Box& shown() const { return shown_; }
  // Keeps the part in this box of the frame, and at least one pixel. Its longer side becomes `size`
  // pixels, unless that is zero.
  void narrow_to(const Box& box, int size);
  // Its label, or else its best claim, chooses the colour and is written above the box, in ASCII.
  void draw(const Region& region);

  const cv::Mat& rgb() const { return rgb_; }

 private:
  cv::Rect window_of(const Box& box) const;

  cv::Mat rgb_;
  cv::Size2d frame_;
  // The part of the frame that the pixels show.
  Box shown_;
};

std::string encode_png(const cv::Mat& rgb);

}  // namespace scene
