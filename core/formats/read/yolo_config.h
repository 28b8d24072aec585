#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/formats/dataset.h"

namespace scene::formats {

// What a YOLO data set declares of itself.
struct YoloConfig {
  struct Split {
    std::string name;
    // A folder of pictures or a file that lists them, as it was written.
    fs::path entry;
  };

  std::map<int64_t, std::string> names;
  // Of a pose data set: kpt_shape and flip_idx.
  std::map<std::string, std::vector<uint16_t>> pose;
  fs::path path;
  std::vector<Split> splits;
};

bool is_yaml(const fs::path& file);
// classes.txt or *.names: one name a line.
bool is_name_list(const fs::path& file);

// From either kind of file.
YoloConfig read_yolo_config(const fs::path& file);
// As if the file had this text.
YoloConfig parse_yolo_config(const fs::path& file, const std::string& text);

}  // namespace scene::formats
