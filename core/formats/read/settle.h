#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "core/formats/dataset.h"
#include "core/imaging/orientation.h"

// The steps that are the same for every format.
namespace scene::formats {

// What decoding a whole picture has shown.
struct PictureFacts {
  uint64_t digest = 0;
  // As it is displayed.
  cv::Size size;
  Orientation orientation;
};
using KnownPictures = std::unordered_map<uint64_t, PictureFacts>;

struct FoundPicture {
  std::string bytes;
  // Nothing if the picture is missing or broken. Then `failure` says why.
  std::optional<PictureFacts> facts;
  std::string failure;
};

// A known picture is not decoded again.
FoundPicture read_picture(const DatasetImage& image, const KnownPictures& known);

// Settles the image's frame, brings its objects into pixels of the displayed frame, and records
// their flaws. Fractions of a picture that is not there take `earlier_frame`, unless it is empty.
void settle_image(DatasetImage& image, const FoundPicture& picture, cv::Size2d earlier_frame = {});

// Changes whenever the annotations do, and not with the way that a file was saved. Schema 1 stored
// it, so the method cannot change. Call it before any image is settled.
uint64_t digest_of(const Dataset& dataset, const std::string& source);

}  // namespace scene::formats
