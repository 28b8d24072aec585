#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/merge/memory.h"

namespace scene::merge {

// A data set as the database knows it.
struct Origin {
  // Under another source, the same file is another origin.
  std::string path;
  uint64_t digest = 0;
  std::optional<KnownOrigin> known;
  // The digest of the files, for an origin that came from schema 1.
  std::optional<uint64_t> reading;

  // The files are those that schema 1 imported.
  bool is_as_migrated() const { return reading == digest; }
  // The files are those of the first merge since the migration, which may come in batches.
  bool is_first_merge() const {
    return known && reading && known->first_reading.value_or(*reading) == *reading;
  }
};

std::string path_of_origin(const formats::Dataset& dataset, const std::string& source);

// One for each data set. It is the origin at its path, or else one whose own path is gone and that
// had the same content. A copy is another data set.
std::vector<Origin> recognise_origins(const std::vector<formats::Dataset>& datasets,
                                      const std::string& source, Memory& memory, Job& job);

// The source of an object that is read under a source.
std::string source_under(const std::string& source, const formats::DatasetObject& object);

}  // namespace scene::merge
