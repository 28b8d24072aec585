#pragma once

#include <set>

#include "core/imaging/outline.h"
#include "core/patch/edits.h"
#include "core/patch/files.h"

// What the writer of one format's edits is given. To add one, write its file, and list it here and
// in patch.cc.
namespace scene::patch {

using formats::DatasetObject;

// Coordinates are pixels of the file's own frame.
struct Change {
  // As the file has it. Nothing for one to add.
  std::optional<DatasetObject> was;
  // Nothing for one to delete.
  std::optional<DatasetObject> now;
  // A writer that passes the change over says why here.
  Pending* pending = nullptr;
};

struct ImageChange {
  const merge::KnownImage* known = nullptr;
  // Null if the files have lost it already.
  const formats::DatasetImage* image = nullptr;
  // Its own annotation file and its picture, as they were last read. Either may be empty.
  fs::path file;
  fs::path picture;
  bool deleted = false;
  std::optional<std::string> split;
  // Of those two.
  Pending* pending = nullptr;
  std::vector<Change> objects = {};

  // Notes why none of this is written.
  void pass_over(const char* problem) const {
    if (pending != nullptr) pending->problem = problem;
    for (const Change& change : objects) change.pending->problem = problem;
  }
};

struct Draft {
  // As the files have it now. Where classes have numbers, its labels have the database's names.
  const formats::Dataset& dataset;
  std::vector<ImageChange> images;
  // Those that the list of classes does not have yet.
  std::vector<std::pair<Rename, Pending*>> renames;
  // The number that each label has in the database, or would get.
  const std::map<std::string, int64_t>& numbers;
  // Each picture and annotation file that was read, without its extension.
  std::set<fs::path> stems;
  Files& files;
};

struct Format {
  const char* name;
  // An object names its class by a number, so renaming a label changes only the list of classes.
  bool numbers_classes = false;
  // What it can hold.
  bool boxes = false;
  bool tags = false;
  bool crowds = false;
  bool outlines = false;
  // How far an edge may be from where it should be, in pixels.
  double precision = 0.01;
  void (*write)(Draft& draft) = nullptr;
};

extern const Format kCocoFormat;
extern const Format kCsvFormat;
extern const Format kFolderFormat;
extern const Format kVocFormat;
extern const Format kYoloFormat;

// Those that objects are to get and the data set does not list, in the order of their numbers.
std::vector<std::string> new_labels(const Draft& draft);

inline std::array<double, 4> sides_of(const Box& box) { return {box.x, box.y, box.w, box.h}; }

inline bool has_other_outline(const DatasetObject& was, const DatasetObject& now) {
  return was.polygon != now.polygon || was.mask != now.mask;
}

inline bool has_other_box(const DatasetObject& was, const DatasetObject& now) {
  return sides_of(was.box.value_or(Box())) != sides_of(now.box.value_or(Box()));
}

}  // namespace scene::patch
