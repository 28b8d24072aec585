#pragma once

#include <set>
#include <tuple>

#include "core/audit/finding.h"

namespace scene::audit {

// What people have looked at, and want to stay off later lists.
class Verdicts {
 public:
  // Of the finding, only its kind, image_id, region_id, label and suggestion are read.
  void add(const Finding& checked) { checked_.insert(key_of(checked)); }
  bool covers(const Finding& finding) const { return checked_.contains(key_of(finding)); }

 private:
  using Key =
      std::tuple<Kind, std::optional<int64_t>, std::optional<int64_t>, std::string, std::string>;

  static Key key_of(const Finding& finding) {
    // A suggestion may change with the model, so it counts only where it says what the finding is.
    const bool says_what = finding.kind == kMissingLabel || finding.kind == kLabelAlias;
    return {finding.kind, finding.image_id, finding.region_id, finding.label,
            says_what ? finding.suggestion : ""};
  }

  std::set<Key> checked_;
};

}  // namespace scene::audit
