#pragma once

#include <map>

#include "core/formats/read/reader.h"

// Which files make up a YOLO data set, in Ultralytics' layouts and in Darknet's.
namespace scene::formats {

struct YoloLayout {
  // The file that declares the data set, or else its folder.
  fs::path origin;
  std::map<int64_t, std::string> names;
  fs::path class_list;
  std::vector<std::pair<std::string, fs::path>> split_lists;
  // How many numbers follow the box in a row of a pose data set.
  size_t keypoint_values = 0;
  std::map<std::string, std::vector<uint16_t>> pose;
  // Without their objects.
  std::vector<DatasetImage> images;
  std::vector<std::string> missing_splits;
  std::vector<std::string> flaws;
};

std::vector<fs::path> find_yolo(const Input& input);
YoloLayout yolo_layout(const Input& input, const std::vector<fs::path>& found);
// Where the label files of a folder of pictures are kept.
fs::path labels_twin(const fs::path& folder);

std::vector<DatasetObject> read_label_file(const fs::path& file, const YoloLayout& layout);

}  // namespace scene::formats
