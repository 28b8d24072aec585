#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "core/formats/read/reader.h"

// Finding the pictures that annotations name.
namespace scene::formats {

inline constexpr std::array kPictureFolders{"images", "JPEGImages", "Images", "img", "imgs"};

// Each search gives an empty path if there is no such picture, or if several fit.
class PictureSearch {
 public:
  // The file's name may be in another letter case, or lack its extension.
  fs::path at(const fs::path& file);
  // A name that leaves the root comes from another machine's layout, and is found by its end. No
  // file outside the root is ever found.
  fs::path below(const fs::path& root, const fs::path& name);

 private:
  // For each folder, its pictures by their stem in lower case.
  std::map<std::string, std::unordered_multimap<std::string, fs::path>> listings_;
};

// For a file that describes many images: finds their pictures, and names those that it finds by
// their path below the root. Images without a split get the one that the file or a folder names.
void locate_pictures(Dataset& dataset, const Input& input);

// Reads each of the files with `read`, and locates the pictures.
std::vector<Dataset> read_and_locate(const Input& input, const std::vector<fs::path>& files,
                                     Dataset (*read)(const fs::path& file, Job& job));

}  // namespace scene::formats
