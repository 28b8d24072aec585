#pragma once

#include "core/patch/format.h"

// For formats in which an image is where its files are.
namespace scene::patch {

// Takes away the picture and the annotation file. False, with the problem noted, if either lies
// outside the data set.
bool remove_image(const ImageChange& image, Draft& draft);

// Takes away the picture if it lies in the data set. One elsewhere may serve others too.
void remove_own_picture(const ImageChange& image, Draft& draft);

// Knows the folders that are named for each split.
class SplitFolders {
 public:
  explicit SplitFolders(const formats::Dataset& dataset);

  // The same place below the other split's folder. Empty if either has none.
  fs::path path_in(const fs::path& file, const std::string& from, const std::string& to) const;

 private:
  // By the folder above, and the split.
  std::map<std::pair<fs::path, std::string>, fs::path> folders_;
};

// Moves the image's picture and annotation file to these paths, where they are not empty. If
// another image has that name, both get an ending.
void move_image(const ImageChange& image, const fs::path& file, fs::path new_file,
                fs::path new_picture, Draft& draft);

// The same into the folders of its new split, or else notes the problem. `file` may be one to come.
void move_to_split(const ImageChange& image, const fs::path& file, const SplitFolders& folders,
                   Draft& draft);

constexpr const char* kLiesOutside = "its files lie outside the data set's folder";
constexpr const char* kNoPlaceForSplit =
    "the data set has no place for that split; export it instead";

}  // namespace scene::patch
