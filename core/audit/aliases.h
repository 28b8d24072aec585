#pragma once

#include <map>

#include "core/audit/audit.h"
#include "core/corpus/predictions.h"

namespace scene::audit {

// Pairs of labels that are spelt nearly alike, or that the model cannot tell apart. `uses` counts
// the given labels as they are now. The rarer one is the finding's label.
void check_aliases(Records& records, const Predictor& model, const Query& query, Findings& findings,
                   Job& job);

}  // namespace scene::audit
