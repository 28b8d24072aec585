// Leptonica could read all six formats, but it lets libjpeg and libpng write to the host's stderr.
#include "core/imaging/picture.h"

#include <leptonica/allheaders.h>
#include <libexif/exif-data.h>
#include <png.h>
#include <turbojpeg.h>

#include <cmath>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/limits.h"

namespace scene {
namespace {

const uint8_t* data_of(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

cv::Size checked_size(int64_t width, int64_t height) {
  if (width <= 0 || height <= 0) fail("it is cut off or damaged, and gives no size");
  if (width * height > limits::kPixels) {
    fail("it has ", width, " x ", height, " pixels; the limit is ", limits::kPixels);
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

// From a JPEG file, or from EXIF data with its "Exif" mark.
Orientation exif_orientation(std::string_view bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(data_of(bytes), static_cast<unsigned>(bytes.size())),
      exif_data_unref);
  if (!exif) return {};
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return {};
  return Orientation::from_exif(exif_get_short(entry->data, exif_data_get_byte_order(exif.get())));
}

// PNG and WebP are rows of chunks. Each starts with a name and a length, in one order or the other.
std::string_view exif_chunk(std::string_view bytes, bool is_png) {
  constexpr size_t kHead = 8;
  for (size_t at = is_png ? 8 : 12; at + kHead <= bytes.size();) {
    const size_t length = is_png ? exif_get_long(data_of(bytes) + at, EXIF_BYTE_ORDER_MOTOROLA)
                                 : exif_get_long(data_of(bytes) + at + 4, EXIF_BYTE_ORDER_INTEL);
    if (bytes.substr(is_png ? at + 4 : at, 4) == (is_png ? "eXIf" : "EXIF"))
      return bytes.substr(at + kHead, length);
    at += kHead + length + (is_png ? 4 : length % 2);
  }
  return {};
}

Picture as_displayed(const cv::Mat& stored, std::string_view exif) {
  const std::string mark("Exif\0\0", 6);
  const Orientation orientation =
      exif.empty() ? Orientation()
                   : exif_orientation((exif.starts_with(mark) ? "" : mark) + std::string(exif));
  return {orientation.display(stored), orientation.display(stored.size()), orientation};
}

// Inks are stored inverted, as Adobe's programs write them.
cv::Mat rgb_from_cmyk(const cv::Mat_<cv::Vec4b>& inks) {
  cv::Mat_<cv::Vec3b> rgb(inks.size());
  std::transform(inks.begin(), inks.end(), rgb.begin(), [](const cv::Vec4b& ink) {
    return cv::Vec3b(ink[0], ink[1], ink[2]) * (ink[3] / 255.0);
  });
  return rgb;
}

Picture decode_jpeg(std::string_view bytes, int64_t enough_pixels) {
  const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
  if (!decoder) throw std::bad_alloc();
  const auto check = [&](int status) {
    const std::string_view message = tjGetErrorStr2(decoder.get());
    // Of the warnings, only these mean that part of the picture is missing or garbled.
    const bool lost_data =
        message.starts_with("Premature end") ||
        (message.starts_with("Corrupt JPEG") && !message.contains("extraneous bytes"));
    if (status != 0 && (tjGetErrorCode(decoder.get()) == TJERR_FATAL || lost_data)) fail(message);
  };
  int width = 0;
  int height = 0;
  int sampling = 0;
  int colours = 0;
  check(tjDecompressHeader3(decoder.get(), data_of(bytes), bytes.size(), &width, &height, &sampling,
                            &colours));
  const cv::Size size = checked_size(width, height);
  int step = 1;
  while (step < 8 && size.area() / (4 * step * step) >= enough_pixels) step *= 2;
  const bool inks = colours == TJCS_CMYK || colours == TJCS_YCCK;
  cv::Mat stored((height + step - 1) / step, (width + step - 1) / step, inks ? CV_8UC4 : CV_8UC3);
  check(tjDecompress2(decoder.get(), data_of(bytes), bytes.size(), stored.data, stored.cols, 0,
                      stored.rows, inks ? TJPF_CMYK : TJPF_RGB, TJFLAG_LIMITSCANS));
  const Orientation orientation = exif_orientation(bytes);
  return {orientation.display(inks ? rgb_from_cmyk(stored) : stored), orientation.display(size),
          orientation};
}

Picture decode_png(std::string_view bytes) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, decltype(&png_image_free)> cleanup(&png, png_image_free);
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0) fail(png.message);
  png.format = PNG_FORMAT_RGB;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  const cv::Mat rgb(checked_size(png.width, png.height), CV_8UC3);
  const png_color white{255, 255, 255};
  if (png_image_finish_read(&png, &white, rgb.data, 0, nullptr) == 0) fail(png.message);
  return as_displayed(rgb, exif_chunk(bytes, true));
}

void silence_leptonica() {
  [[maybe_unused]] static const bool silenced = [] {
    leptSetStderrHandler([](const char*) {});
    return true;
  }();
}

Picture decode_other(std::string_view bytes) {
  silence_leptonica();
  const auto destroy = [](PIX* pix) { pixDestroy(&pix); };
  using Pix = std::unique_ptr<PIX, decltype(destroy)>;

  int format = IFF_UNKNOWN;
  if (bytes.size() >= 12) findFileFormatBuffer(data_of(bytes), &format);
  const bool is_tiff = L_FORMAT_IS_TIFF(format);
  if (format != IFF_BMP && format != IFF_GIF && format != IFF_WEBP && !is_tiff) {
    fail("it is not a JPEG, PNG, BMP, TIFF, WebP or GIF file");
  }
  int width = 0;
  int height = 0;
  pixReadHeaderMem(data_of(bytes), bytes.size(), nullptr, &width, &height, nullptr, nullptr,
                   nullptr);
  checked_size(width, height);
  const Pix stored(pixReadMem(data_of(bytes), bytes.size()), destroy);
  const Pix pix(stored ? pixConvertTo32(stored.get()) : nullptr, destroy);
  if (!pix) fail("its data is cut off or damaged");
  pixEndianByteSwap(pix.get());
  const cv::Mat rgba(pixGetHeight(pix.get()), pixGetWidth(pix.get()), CV_8UC4,
                     pixGetData(pix.get()));
  cv::Mat rgb;
  cv::cvtColor(rgba, rgb, cv::COLOR_RGBA2RGB);
  return as_displayed(rgb, format == IFF_WEBP ? exif_chunk(bytes, false) : "");
}

}  // namespace

Picture decode_picture(std::string_view bytes, int64_t enough_pixels) {
  // OpenCV is linked statically, so this does not reach the host's copy. Its own threads would
  // outlive a call.
  [[maybe_unused]] static const bool serial = [] {
    cv::setNumThreads(0);
    return true;
  }();
  if (bytes.starts_with("\xFF\xD8")) return decode_jpeg(bytes, enough_pixels);
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes);
  return decode_other(bytes);
}

Picture decode_stored_picture(std::string_view bytes, int64_t enough_pixels) {
  try {
    return decode_picture(bytes, enough_pixels);
  } catch (const Error& error) {
    fail("its stored picture cannot be decoded: ", error.what());
  }
}

std::string encode_jpeg(const cv::Mat& rgb) {
  constexpr int kQuality = 85;
  const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
  if (!encoder) throw std::bad_alloc();
  unsigned long size = tjBufSize(rgb.cols, rgb.rows, TJSAMP_420);
  std::string bytes(size, '\0');
  auto* data = reinterpret_cast<unsigned char*>(bytes.data());
  if (tjCompress2(encoder.get(), rgb.data, rgb.cols, static_cast<int>(rgb.step), rgb.rows, TJPF_RGB,
                  &data, &size, TJSAMP_420, kQuality, TJFLAG_NOREALLOC) != 0) {
    fail("cannot write a JPEG: ", tjGetErrorStr2(encoder.get()));
  }
  bytes.resize(size);
  return bytes;
}

std::string decode_base64(std::string text) {
  silence_leptonica();
  std::erase_if(text,
                [](char letter) { return letter == '\n' || letter == '\r' || letter == ' '; });
  if (text.size() > limits::kValueBytes)
    fail("it is over the limit of ", limits::kValueBytes, " bytes");
  int size = 0;
  const std::unique_ptr<uint8_t, decltype(&lept_free)> bytes(
      decodeBase64(text.data(), static_cast<int>(text.size()), &size), lept_free);
  if (!bytes) fail("it is not base64");
  return {bytes.get(), bytes.get() + size};
}

cv::Rect pixel_window(const Box& box, cv::Size picture) {
  const auto span = [](double from, double to, int length) {
    const auto first = static_cast<int>(std::clamp(std::round(from * length), 0.0, length - 1.0));
    return cv::Range(
        first, static_cast<int>(std::clamp(std::round(to * length), first + 1.0, 1.0 * length)));
  };
  const cv::Range x = span(box.x, box.right(), picture.width);
  const cv::Range y = span(box.y, box.bottom(), picture.height);
  return {x.start, y.start, x.size(), y.size()};
}

cv::Mat scaled_to(const cv::Mat& picture, cv::Size size) {
  const cv::Size least(std::min(size.width, picture.cols), std::min(size.height, picture.rows));
  cv::Mat scaled = picture;
  if (least != scaled.size()) cv::resize(scaled, scaled, least, 0, 0, cv::INTER_AREA);
  if (size != scaled.size()) cv::resize(scaled, scaled, size, 0, 0, cv::INTER_CUBIC);
  return scaled;
}

cv::Mat shrunk_to(const cv::Mat& picture, int64_t pixels) {
  const double scale =
      std::sqrt(static_cast<double>(pixels) / static_cast<double>(picture.total()));
  if (scale >= 1) return picture;
  const auto side = [scale](int length) { return std::max(1, cvRound(length * scale)); };
  cv::Mat smaller;
  cv::resize(picture, smaller, {side(picture.cols), side(picture.rows)}, 0, 0, cv::INTER_AREA);
  return smaller;
}

}  // namespace scene
