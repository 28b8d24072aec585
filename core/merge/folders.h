#pragma once

#include <map>
#include <string>

#include "core/formats/dataset.h"

namespace scene::merge {

// The files around one data set. Tells a file that was deleted from one whose disk is not there.
class Folders {
 public:
  explicit Folders(const formats::fs::path& origin);

  // From the data set's folder where it is below that, so that the two can move together.
  std::string remembered_path(const formats::fs::path& file) const;
  // The way back. Empty for none.
  formats::fs::path path_of(const std::string& remembered) const;
  bool exists(const std::string& remembered) const;
  // For a file that was not found: the folder that is missing or empty, or the link that leads
  // nowhere. Empty if the file itself was deleted.
  std::string obstacle_to(const std::string& remembered);

 private:
  formats::fs::path root_;
  std::string prefix_;
  std::map<std::string, std::string> obstacles_;
};

}  // namespace scene::merge
