#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/merge/images.h"

namespace scene::merge {

// What has become of the labels that a data set had when it was last read.
struct LabelMatch {
  // Each new name with its old one.
  std::map<std::string, std::string> renamed;
  std::vector<std::string> removed;
};

// A class is renamed if its number has a new name, and most of its images have that name now.
// `index` is the data set's in `images`.
LabelMatch match_labels(const formats::Dataset& dataset, size_t index, const KnownOrigin& origin,
                        const ImageMatch& images, Memory& memory);

}  // namespace scene::merge
