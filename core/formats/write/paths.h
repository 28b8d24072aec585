#pragma once

#include <set>

#include "core/formats/write/writer.h"

// Names in a database are anyone's text. These are paths that any system can write, that stay
// inside the folder, and that never overwrite one another.
namespace scene::writers {

namespace fs = std::filesystem;

class Paths {
 public:
  // Where a picture's annotations are in a file of its own name, a.jpg and a.png clash.
  enum class Distinct : uint8_t { kNames, kStems };

  Paths(Distinct distinct, Losses& losses) : distinct_(distinct), losses_(losses) {}

  // The name as a path below `folder`, with a number if an earlier one has taken it. For stems, it
  // loses the folders by which trainers tell pictures from labels.
  fs::path add(const std::string& name, const std::string& folder = "");
  fs::path add(const DatasetImage& image, const std::string& folder = "");
  // The same as one name, whatever slashes it has.
  fs::path add_folder(const std::string& name);

 private:
  Distinct distinct_;
  Losses& losses_;
  size_t renamed_ = 0;
  // In lower case, since many file systems ignore it.
  std::set<std::string> files_;
  std::set<std::string> folders_;
};

// For each of the images' splits, a distinct name that can be part of a file's.
std::map<std::string, std::string> split_names(const Dataset& dataset,
                                               const std::string& for_no_split = "");

// The name, with an extension that fits the picture's first bytes if it has none.
std::string picture_name(const std::string& name, std::string_view opening);

}  // namespace scene::writers
