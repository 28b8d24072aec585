#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

#include "core/base/box.h"
#include "core/imaging/orientation.h"

namespace scene {

struct Picture {
  // 8-bit RGB as it is displayed. It may be smaller than `size`.
  cv::Mat rgb;
  // The full size as it is displayed.
  cv::Size size;
  Orientation orientation;
};

// Decodes JPEG, PNG, BMP, TIFF, WebP or GIF, by content. Fails, with the cause, on a picture that
// is broken or too large. Where it saves time the result is reduced, to no fewer than
// `enough_pixels`.
Picture decode_picture(std::string_view bytes, int64_t enough_pixels);
// The same, with a message that suits a picture in the database.
Picture decode_stored_picture(std::string_view bytes, int64_t enough_pixels);

std::string encode_jpeg(const cv::Mat& rgb);

// Of a picture inside an annotation file. Fails on text that is not base64.
std::string decode_base64(std::string text);

// The same picture with at most about this many pixels.
cv::Mat shrunk_to(const cv::Mat& picture, int64_t pixels);

// Smoothly, whether it shrinks or grows.
cv::Mat scaled_to(const cv::Mat& picture, cv::Size size);

// The pixels of a picture that a box in fractions of it touches: always at least one.
cv::Rect pixel_window(const Box& box, cv::Size picture);

}  // namespace scene
