#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/formats/dataset.h"

// Turns a data set into the files of a format. Nothing here touches the disk.
namespace scene::writers {

using formats::Dataset;
using formats::DatasetImage;
using formats::DatasetLabel;
using formats::DatasetObject;

struct File {
  // Relative, with forward slashes, and never above the folder that it is written to.
  std::string path;
  std::string content;
};

// What an export does not hold as it is stored, with how often.
using Losses = std::map<std::string, size_t>;

struct Export {
  std::vector<File> files;
  // Where each image's picture belongs.
  std::vector<std::string> picture_paths;
  Losses losses;
};

// Labels come in the order of their classes, and include every object's. An image's `picture` is
// its name with an extension that fits its picture, if it has one.
struct Writer {
  const char* name;
  Export (*write)(const Dataset& dataset, Job& job);
};

// In both, each image has an id among its attributes.
extern const Writer kCocoWriter;
extern const Writer kCocoResultsWriter;
extern const Writer kCsvWriter;
extern const Writer kFolderWriter;
// In these two, an image's `flaw` is a note for whoever labels it.
extern const Writer kCvatWriter;
extern const Writer kLabelStudioWriter;
extern const Writer kVocWriter;
extern const Writer kYoloWriter;

// Fails, listing the names, if there is none.
const Writer& writer_named(const std::string& name);

File list_of_losses(const Losses& losses);

// Whether the object has both a box and a label. If not, it is counted as lost.
bool is_labelled_box(const DatasetObject& object, Losses& losses);

// By name: a label's own number, unless it has none or an earlier label has the same.
std::map<std::string, int64_t> class_numbers(const std::vector<DatasetLabel>& labels);

// In the fewest digits that read back the same.
std::string digits_of(double number);

}  // namespace scene::writers
