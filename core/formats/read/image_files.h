#pragma once

#include <functional>

#include "core/formats/read/reader.h"

// What the formats with one annotation file for each image share.
namespace scene::formats {

struct ImageFiles {
  // In lower case, with its dot.
  const char* extension;
  // Whether the picture's name inside the file counts for more than the file's own name.
  bool trusts_stated_name;
  // The image, under the name that the file states. Nothing if the file is of another format.
  std::function<std::optional<DatasetImage>(const fs::path& file)> read;
};

// Reads every such file of the input, finds the pictures, and names the images.
Dataset read_image_files(const Input& input, const ImageFiles& format);

// The innermost folder above the file with a name such as Annotations, or an empty path.
fs::path annotations_folder(const fs::path& file);

}  // namespace scene::formats
