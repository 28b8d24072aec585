#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/formats/dataset.h"

namespace scene::formats {

// What the user asked to read. Paths are absolute.
struct Input {
  fs::path path;
  // The path itself if it is a folder, or else the folder that it is in.
  fs::path folder;
  // Everything below the folder, or the one file.
  std::vector<fs::path> files;
  std::optional<fs::path> image_root;
  Job* job = nullptr;

  bool is_folder() const { return path == folder; }
};

// One annotation format. To add one, write its file, and list it here and in reader.cc.
struct Reader {
  const char* name;
  // The files among the input's that show this format to be present.
  std::vector<fs::path> (*find)(const Input& input);
  // Fails, with the file, the place and the cause, on what is broken or ambiguous.
  std::vector<Dataset> (*read)(const Input& input, const std::vector<fs::path>& found);
};

extern const Reader kCocoReader;
extern const Reader kMasksReader;
extern const Reader kYoloReader;

std::vector<std::string> format_names();

// With the format "auto", the one that recognises the path is used.
std::vector<Dataset> read_datasets(const std::string& path, const std::string& format,
                                   const std::optional<std::string>& image_root, Job& job);

}  // namespace scene::formats
