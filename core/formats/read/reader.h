#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/formats/read/attach.h"

namespace scene::formats {

// What the user asked to read.
struct Request {
  std::string path;
  // With "auto", the one that recognises the path is used.
  std::string format = "auto";
  std::optional<std::string> image_root = {};
  // The COCO file whose ids a results file uses. Without it, the files beside the results are
  // tried, and then those that were imported earlier.
  std::optional<std::string> annotations = {};
  std::vector<fs::path> imported = {};
  // The files are another version of the corpus, and their images take its names.
  bool attaches = false;
  // Called only for those, and for predictions.
  std::function<KnownCorpus()> corpus = {};
};

// The same as a reader gets it. Paths are absolute.
struct Input {
  fs::path path;
  // The path itself if it is a folder, or else the folder that it is in.
  fs::path folder;
  // Everything below the folder, or the one file.
  std::vector<fs::path> files;
  std::optional<fs::path> image_root;
  std::optional<fs::path> annotations;
  std::vector<fs::path> imported;
  std::function<KnownCorpus()> corpus;
  Job* job = nullptr;

  bool is_folder() const { return path == folder; }
  // The files that pass the test, up to a number.
  std::vector<fs::path> files_where(bool (*test)(const fs::path& file),
                                    size_t at_most = SIZE_MAX) const;
};

// One annotation format. To add one, write its file, and list it here and in reader.cc.
struct Reader {
  const char* name;
  // The files among the input's that show this format to be present.
  std::vector<fs::path> (*find)(const Input& input);
  // Fails, with the file, the place and the cause, on what is broken or ambiguous.
  std::vector<Dataset> (*read)(const Input& input, const std::vector<fs::path>& found);
  // The files that it will try if no reader has found any.
  std::vector<fs::path> (*find_as_last_resort)(const Input& input) = nullptr;
};

extern const Reader kCocoReader;
extern const Reader kCsvReader;
extern const Reader kCvatReader;
extern const Reader kFolderReader;
extern const Reader kLabelStudioReader;
extern const Reader kLabelmeJsonReader;
extern const Reader kLabelMeXmlReader;
extern const Reader kMasksReader;
extern const Reader kPredictionsReader;
extern const Reader kVocReader;
extern const Reader kYoloReader;

std::vector<std::string> format_names();

// The absolute path that a data set is known by. Fails, with `what` before it, if it is not there.
fs::path existing_path(const std::string& path, const char* what);

std::vector<Dataset> read_datasets(const Request& request, Job& job);

}  // namespace scene::formats
