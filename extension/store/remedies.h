#pragma once

#include "core/report/report.h"

namespace scene::sql {

// The SQL that applies a finding, and the SQL that marks it as checked. Applying one again, or
// after its label has been edited, changes nothing.
report::Remedy remedy_for(const audit::Finding& finding);

}  // namespace scene::sql
