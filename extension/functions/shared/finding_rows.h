#pragma once

#include "core/audit/finding.h"
#include "extension/binding/value.h"

namespace scene::sql {

inline std::vector<std::string> finding_columns() {
  return {"kind TEXT",
          "image_id INTEGER",
          "image TEXT",
          "region_id INTEGER",
          "label TEXT",
          "suggestion TEXT",
          "score REAL",
          "reason TEXT",
          "other_image_id INTEGER",
          "other_region_id INTEGER",
          "x REAL",
          "y REAL",
          "w REAL",
          "h REAL"};
}

inline Values row_of_finding(const audit::Finding& finding) {
  Values row{audit::kKindNames[finding.kind],
             or_null(finding.image_id),
             text_or_null(finding.image),
             or_null(finding.region_id),
             text_or_null(finding.label),
             text_or_null(finding.suggestion),
             finding.score,
             finding.reason,
             or_null(finding.other_image_id),
             or_null(finding.other_region_id)};
  for (const auto side : {&Box::x, &Box::y, &Box::w, &Box::h})
    row.push_back(finding.box ? Value((*finding.box).*side) : Value());
  return row;
}

}  // namespace scene::sql
