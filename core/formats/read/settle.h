#pragma once

#include <string>

#include "core/formats/dataset.h"

// The steps that are the same for every format.
namespace scene::formats {

// Reads and checks the image's picture, settles its frame, brings its objects into pixels of the
// displayed frame, and records their flaws. Returns the encoded picture, or nothing if it is
// missing or broken.
std::string settle_image(DatasetImage& image);

// Changes whenever the annotations do, and not with the way that a file was saved. Call it before
// any image is settled.
std::string digest_of(const Dataset& dataset, const std::string& source);

}  // namespace scene::formats
