#include "core/report/drawing.h"

#include <png.h>

#include <array>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/text.h"

namespace scene {
namespace {

cv::Scalar colour_of(const std::string& label) {
  // Light enough for black text, and far apart.
  constexpr std::array<uint32_t, 10> kColours{0xFFD400, 0x00E5FF, 0xFF7AD9, 0x7CFF4F, 0xFF9E3D,
                                              0xB9A0FF, 0x3DFFC0, 0xFF7A7A, 0x8AC4FF, 0xE4FF8A};
  const uint32_t colour = kColours[hash_of(label) % kColours.size()];
  return cv::Vec3b(colour >> 16, colour >> 8, colour);
}

cv::Size fitted(cv::Size2d shape, int longer_side) {
  const double scale = longer_side / std::max(shape.width, shape.height);
  return {std::max(1, cvRound(shape.width * scale)), std::max(1, cvRound(shape.height * scale))};
}

}  // namespace

Canvas::Canvas(const Scene& scene, std::string_view pixels, int64_t enough_pixels) {
  if (pixels.empty()) {
    constexpr int kGroundSide = 512;
    frame_ = frame_of(scene, {});
    rgb_ = cv::Mat(fitted(frame_, kGroundSide), CV_8UC3, cv::Scalar(70, 74, 82));
  } else {
    const Picture picture = decode_stored_picture(pixels, enough_pixels);
    frame_ = frame_of(scene, picture.size);
    rgb_ = picture.rgb;
  }
  shown_ = whole();
}

void Canvas::narrow_to(const Box& box, int size) {
  const cv::Rect window = window_of(box);
  const double step_x = shown_.w / rgb_.cols;
  const double step_y = shown_.h / rgb_.rows;
  shown_ = {shown_.x + window.x * step_x, shown_.y + window.y * step_y, window.width * step_x,
            window.height * step_y};
  const cv::Size target = size == 0 ? window.size() : fitted({shown_.w, shown_.h}, size);
  cv::Mat part;
  cv::resize(rgb_(window), part, target, 0, 0,
             target.width < window.width ? cv::INTER_AREA : cv::INTER_CUBIC);
  rgb_ = part;
}

cv::Rect Canvas::window_of(const Box& box) const {
  const Box moved{box.x - shown_.x, box.y - shown_.y, box.w, box.h};
  return pixel_window(moved.scaled(1 / shown_.w, 1 / shown_.h), rgb_.size());
}

void Canvas::draw(const Region& region) {
  const auto claim = std::ranges::max_element(region.claims, {}, &Claim::score);
  const bool claimed = region.label.empty() && claim != region.claims.end();
  const std::string& label = claimed ? claim->label : region.label;
  constexpr size_t kLongestLabel = 40;
  const cv::Rect window = window_of(region.box);
  const double scale = std::max(0.35, std::max(rgb_.cols, rgb_.rows) / 1400.0);
  const int stroke = std::max(1, cvRound(scale * 1.5));
  const cv::Scalar colour = colour_of(label);
  cv::rectangle(rgb_, window, colour, stroke);
  if (label.empty()) return;
  const std::string text =
      label.substr(0, kLongestLabel) + (claimed ? concat(" ", rounded(claim->score)) : "");
  int descent = 0;
  const cv::Size letters = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, scale, stroke, &descent);
  const cv::Size size(letters.width + 2, letters.height + descent + 1);
  const cv::Rect plate({std::max(0, std::min(window.x, rgb_.cols - size.width)),
                        std::max(0, window.y - size.height)},
                       size);
  cv::rectangle(rgb_, plate, colour, cv::FILLED);
  cv::putText(rgb_, text, {plate.x + 1, plate.y + letters.height + 1}, cv::FONT_HERSHEY_SIMPLEX,
              scale, cv::Scalar::all(0), stroke, cv::LINE_AA);
}

std::string encode_png(const cv::Mat& rgb) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = rgb.cols;
  png.height = rgb.rows;
  png.format = PNG_FORMAT_RGB;
  png.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, rgb.data,
                                static_cast<png_int_32>(rgb.step), nullptr) == 0) {
    fail("cannot write a PNG: ", png.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace scene
