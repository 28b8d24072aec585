#pragma once

#include <map>

#include "core/merge/memory.h"

// How a database differs from what it last read of a data set's files.
namespace scene::patch {

struct ObjectEdit {
  // The key of the object as it was read. Nothing for one that was added.
  std::optional<uint64_t> key;
  formats::DatasetObject as_read;
  // Nothing if it was deleted.
  std::optional<formats::DatasetObject> now;
  std::optional<int64_t> region_id;
  // It has gone to another image, or has a score, another source or other attributes.
  bool differs_otherwise = false;
};

struct ImageEdit {
  std::string name;
  bool deleted = false;
  bool resized = false;
  // It has another name, other attributes or another picture.
  bool differs_otherwise = false;
  // Its new one, which may be empty.
  std::optional<std::string> split;
  std::vector<ObjectEdit> objects;
};

struct Rename {
  std::optional<int64_t> number;
  std::string as_read;
  std::string now;
};

struct DatasetEdits {
  merge::KnownOrigin origin;
  // Its file or folder, and the source that it was read under.
  formats::fs::path path;
  std::string source;
  // By id.
  std::map<int64_t, ImageEdit> images;
  std::vector<Rename> renames;
};

// An edit that the files do not have yet.
struct Pending {
  std::optional<int64_t> image_id;
  std::string image;
  std::optional<int64_t> region_id;
  // Such as "relabel cat as dog".
  std::string change;
  // Why it cannot be written, or nothing.
  std::string problem = {};
};

}  // namespace scene::patch
