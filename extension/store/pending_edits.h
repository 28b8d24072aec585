#pragma once

#include "core/base/job.h"
#include "core/patch/edits.h"
#include "extension/binding/statement.h"

// These read within a snapshot of schema 2, which the caller holds.
namespace scene::sql {

// The data sets that were read under this source, or under none, without a detector's output. With
// a path, only those at or below it.
std::vector<patch::DatasetEdits> edited_datasets(sqlite3* db, const std::string& source,
                                                 const std::filesystem::path& path, Job& job);

// The images that no data set has.
std::vector<patch::Pending> added_images(sqlite3* db);

}  // namespace scene::sql
