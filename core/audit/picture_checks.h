#pragma once

#include <memory>
#include <span>

#include "core/audit/finding.h"
#include "core/audit/verdicts.h"
#include "core/base/job.h"
#include "core/imaging/summary.h"

// The checks that compare each picture with all others. They use no model.
namespace scene::audit {

struct SummarisedImage {
  int64_t id = 0;
  std::string name;
  std::string split;
  uint64_t digest = 0;
  // Pictures are numbered as they come into the database.
  int64_t arrival = 0;
  std::shared_ptr<const PictureSummary> picture = {};
};

// Blank, dark, blurred or broken pictures. One that is no worse than most is not listed.
void check_quality(std::span<const SummarisedImage> images, const Query& query, Findings& findings);

// Each picture that repeats one before it: in train if the other is not, or else with a lower id.
void check_copies(std::vector<SummarisedImage> images, const Query& query, const Verdicts& verdicts,
                  Findings& findings, Job& job);

}  // namespace scene::audit
