#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/box.h"

namespace scene::audit {

enum Kind : uint8_t {
  kWrongLabel,
  kMissingLabel,
  kOddBox,
  kEmptyBox,
  kDuplicateBox,
  kBadPicture,
  kDuplicateImage,
  kSplitLeak,
  kLabelAlias,
  kUnknownLabel,
  kKinds,
};
constexpr std::array<const char*, kKinds> kKindNames{
    "wrong_label", "missing_label",   "odd_box",    "empty_box",   "duplicate_box",
    "bad_picture", "duplicate_image", "split_leak", "label_alias", "unknown_label"};

// Those that one image's labels and boxes give.
constexpr std::bitset<kKinds> kOfObjects{(1U << kBadPicture) - 1};
// Those that need no model.
constexpr std::bitset<kKinds> kOfPictures{1U << kBadPicture | 1U << kDuplicateImage |
                                          1U << kSplitLeak};

// A likely mistake. Empty text means that a value is absent.
struct Finding {
  Kind kind = kWrongLabel;
  // The probability that it is one.
  double score = 0;
  std::optional<int64_t> image_id = {};
  std::string image = {};
  std::optional<int64_t> region_id = {};
  // The given label, and the one to give.
  std::string label = {};
  std::string suggestion = {};
  std::string reason = {};
  // What it repeats, or the detection that it is at odds with.
  std::optional<int64_t> other_image_id = {};
  std::optional<int64_t> other_region_id = {};
  // The further copies or frames that it stands for.
  std::vector<int64_t> more_image_ids = {};
  // The box to add, or to put in the region's place.
  std::optional<Box> box = {};
  // Its image is labelled by tags; its region has a polygon or a mask.
  bool among_tags = false;
  bool is_outlined = false;
};
using Findings = std::vector<Finding>;

// Which findings to list.
struct Query {
  std::bitset<kKinds> kinds;
  double min_score = 0.5;

  // For checks that have no end of unlikely findings, and so leave those out.
  bool wants(Kind kind, double score) const;
  bool wants_however_unlikely(Kind kind, double score) const {
    return kinds[kind] && score >= min_score;
  }
};

}  // namespace scene::audit
