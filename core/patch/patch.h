#pragma once

#include <deque>
#include <span>

#include "core/base/job.h"
#include "core/patch/edits.h"
#include "core/patch/files.h"

// Writes a database's edits into the files that it read, and changes nothing else in them.
namespace scene::patch {

// How to read the files again, where that cannot be told from them.
struct Rereading {
  std::optional<std::string> format;
  std::optional<std::string> image_root;
};

struct Patch {
  std::vector<FileChange> files;
  std::deque<Pending> pending;
  // Why nothing may be written, or nothing.
  std::string refusal;
};

// The folder of the data set at this file or folder.
fs::path folder_of_dataset(const fs::path& path);

// `numbers` has the number of each of the database's labels.
Patch make_patch(std::span<const DatasetEdits> datasets, const fs::path& folder,
                 const Rereading& rereading, const std::map<std::string, int64_t>& numbers,
                 merge::Memory& memory, Job& job);

}  // namespace scene::patch
