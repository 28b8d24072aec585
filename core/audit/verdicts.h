#pragma once

#include <map>
#include <tuple>

#include "core/audit/finding.h"

namespace scene::audit {

// What people have looked at, and want to stay off later lists.
class Verdicts {
 public:
  // Of the finding, only its kind, image_id, region_id, label and suggestion are read.
  // `newest_picture` is the arrival of the last picture that the database had then.
  void add(const Finding& checked, int64_t newest_picture) {
    checked_.emplace(key_of(checked), newest_picture);
  }
  // Somebody has seen that nothing is missing in this box.
  void add_empty_place(int64_t image_id, const Box& box) { places_.emplace(image_id, box); }
  // The findings about copies are left to covers_copy(), since each is about several images.
  bool covers(const Finding& finding) const {
    if (finding.kind == kMissingLabel && finding.box) {
      for (auto [place, end] = places_.equal_range(finding.image_id); place != end; ++place) {
        if (intersection_over_union(place->second, *finding.box) >= 0.5) return true;
      }
    }
    return finding.kind != kDuplicateImage && finding.kind != kSplitLeak &&
           checked_.contains(key_of(finding));
  }
  // Nobody has looked at a picture that came after the verdict.
  bool covers_copy(Kind kind, int64_t image_id, int64_t newest_arrival) const {
    const auto found = checked_.find({kind, image_id, std::nullopt, "", ""});
    return found != checked_.end() && newest_arrival <= found->second;
  }

 private:
  using Key =
      std::tuple<Kind, std::optional<int64_t>, std::optional<int64_t>, std::string, std::string>;

  static Key key_of(const Finding& finding) {
    // A suggestion may change with the model, so it counts only where it says what the finding is.
    const bool says_what = finding.kind == kMissingLabel || finding.kind == kLabelAlias;
    return {finding.kind, finding.image_id, finding.region_id, finding.label,
            says_what ? finding.suggestion : ""};
  }

  std::map<Key, int64_t> checked_;
  std::multimap<std::optional<int64_t>, Box> places_;
};

}  // namespace scene::audit
