#pragma once

#include <span>

#include "core/audit/finding.h"

namespace scene::report {

// What accepting a finding does, in the order in which the changes are made. What is added comes
// last, so that no change meets a row that took the id of a deleted one.
enum class Action : uint8_t {
  // Only a person can mend it.
  kNone,
  kRelabel,
  kMoveBox,
  kMergeLabel,
  kDeleteBox,
  kDeleteImage,
  kAddBox,
  kAddTag,
};

// As sql/review.sql knows them.
constexpr std::array kActionNames{"",           "relabel",      "move_box", "merge_label",
                                  "delete_box", "delete_image", "add_box",  "add_tag"};

Action action_for(const audit::Finding& finding);

// Such as "Relabel as sheep". Empty where there is no action.
std::string describe_action(const audit::Finding& finding);

std::string describe_dismissal(const audit::Finding& finding);

// For each finding, its turn among those that are accepted, from 1. Dismissals go before them all.
std::vector<size_t> turns_of(std::span<const audit::Finding* const> findings);

}  // namespace scene::report
