#pragma once

#include "core/audit/audit.h"

namespace scene::audit {

// Lists the given labels of the chosen images that the model does not know, and so cannot judge.
// Fails if they are the most, and the query asks for something that rests on the model's labels.
void check_vocabulary(const Audit& audit, const Query& query, Findings& findings);

}  // namespace scene::audit
