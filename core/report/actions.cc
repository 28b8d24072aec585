#include "core/report/actions.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/base/text.h"

namespace scene::report {
namespace {

using audit::Finding;

// For each label, the longest chain of merges that ends in it. Merges lead from the rarer label to
// the commoner, so they form no circle.
std::map<std::string, int> merge_depths(std::span<const Finding* const> findings) {
  std::map<std::string, int> depths;
  for (bool changed = true; changed;) {
    changed = false;
    for (const Finding* finding : findings) {
      if (action_for(*finding) != Action::kMergeLabel ||
          depths[finding->suggestion] > depths[finding->label])
        continue;
      depths[finding->suggestion] = depths[finding->label] + 1;
      changed = true;
    }
  }
  return depths;
}

}  // namespace

Action action_for(const Finding& finding) {
  switch (finding.kind) {
    case audit::kWrongLabel:
      return finding.suggestion.empty() ? Action::kNone : Action::kRelabel;
    case audit::kMissingLabel:
      if (finding.box) return Action::kAddBox;
      // A detector learns nothing from a tag, so somebody must draw the box.
      return finding.among_tags ? Action::kAddTag : Action::kNone;
    case audit::kOddBox:
      return finding.box ? Action::kMoveBox : Action::kNone;
    case audit::kEmptyBox:
    case audit::kDuplicateBox:
      return Action::kDeleteBox;
    case audit::kBadPicture:
    case audit::kDuplicateImage:
    case audit::kSplitLeak:
      return Action::kDeleteImage;
    case audit::kLabelAlias:
      return Action::kMergeLabel;
    default:
      return Action::kNone;
  }
}

std::string describe_action(const Finding& finding) {
  switch (action_for(finding)) {
    case Action::kRelabel:
      return concat("Relabel as ", finding.suggestion);
    case Action::kMoveBox:
      return finding.is_outlined ? "Take the dashed box, and drop the outline"
                                 : "Take the dashed box";
    case Action::kMergeLabel:
      return concat("Merge into ", finding.suggestion);
    case Action::kDeleteBox:
      return concat("Delete this ", finding.label);
    case Action::kDeleteImage:
      return finding.more_image_ids.empty()
                 ? "Delete this image and its labels"
                 : concat("Delete these ", finding.more_image_ids.size() + 1,
                          " images and their labels");
    case Action::kAddBox:
      return concat("Add this box as ", finding.suggestion);
    case Action::kAddTag:
      return concat("Add the tag ", finding.suggestion);
    case Action::kNone:
      break;
  }
  return {};
}

std::string describe_dismissal(const Finding& finding) {
  // A verdict has no box, so it covers the label in the whole picture.
  return finding.kind == audit::kMissingLabel && finding.box && !finding.region_id
             ? concat("Leave, and list no more missing ", finding.suggestion, " in this picture")
             : "Leave, and mark as checked";
}

std::vector<size_t> turns_of(std::span<const Finding* const> findings) {
  // A label takes in others before it is merged itself.
  std::map<std::string, int> depths = merge_depths(findings);
  std::vector<size_t> order(findings.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) {
    return std::pair(action_for(*findings[index]), depths[findings[index]->label]);
  });
  std::vector<size_t> turns(findings.size());
  for (size_t turn = 0; turn < order.size(); ++turn) turns[order[turn]] = turn + 1;
  return turns;
}

}  // namespace scene::report
