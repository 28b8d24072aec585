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
  // A name that the database has passed from one label to another now means the new one in the
  // files too, as it does once the edits have been written there.
  bool has_new_names = false;
};

// A class is renamed if its number has a new name, and most of its images have that name now.
// `index` is the data set's in `images`.
LabelMatch match_labels(const formats::Dataset& dataset, size_t index, const KnownOrigin& origin,
                        const ImageMatch& images, Memory& memory);

}  // namespace scene::merge
