#include "core/features/classic/working_picture.h"

namespace scene {

const Picture& WorkingPicture::decoded() {
  if (!decoded_) decoded_ = decode_stored_picture(bytes_, enough_pixels_);
  return *decoded_;
}

const cv::Mat& WorkingPicture::rgb() {
  if (rgb_.empty()) rgb_ = shrunk_to(decoded().rgb, kWordMapPixels);
  return rgb_;
}

const cv::Mat& WorkingPicture::grey() {
  if (grey_.empty()) grey_ = brightness_of(rgb());
  return grey_;
}

const DescriptorGrid& WorkingPicture::sift() {
  if (!sift_) sift_ = sift_grid(grey());
  return *sift_;
}

}  // namespace scene
