#pragma once

#include "core/audit/checks.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {

// Reads the option of this name.
double min_score(Options& options);

// Is shown each image that was checked, with its judgement, on the calling thread.
using ImageObserver = std::function<void(const ImageScenes&, const audit::Judgement&)>;

// The findings on the chosen images that nobody has checked, the likeliest first.
audit::Findings run_audit(SceneWork& work, const audit::Query& query,
                          const ImageObserver& observe = {});

}  // namespace scene::sql
