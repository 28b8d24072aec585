#pragma once

#include <map>

#include "core/audit/finding.h"
#include "core/models/vsim/model.h"

namespace scene::audit {

// Pairs of labels that are spelt nearly alike, or that the model cannot tell apart. `uses` counts
// the given labels as they are now. The rarer one is the finding's label.
void check_aliases(const std::map<std::string, int64_t>& uses, const vsim::Model& model,
                   const Query& query, Findings& findings, Job& job);

}  // namespace scene::audit
