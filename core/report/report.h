#pragma once

#include "core/audit/finding.h"
#include "core/report/album.h"
#include "core/report/script.h"
#include "core/report/tally.h"

namespace scene::report {

struct Contents {
  std::string model_name;
  const vsim::Model& model;
  const Tally& tally;
  // The likeliest first.
  const audit::Findings& findings;
  // Why labels were not judged, or nothing.
  std::string notice;
  // The most that are shown of each kind. Zero means all.
  size_t shown_of_kind;
  ScriptWriter& script;
  Album::ImageLoader image_of;
  ContentLoader load;
};

// One HTML page that needs nothing else.
std::string write_page(const Contents& contents, Job& job);

}  // namespace scene::report
