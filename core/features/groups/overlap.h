#pragma once

#include <bitset>
#include <optional>

#include "core/features/groups/summary.h"
#include "core/features/groups/warp.h"

namespace scene::groups {

// A grid over a picture, row by row.
constexpr int kCellsAcross = 32;
using Cells = std::bitset<size_t{kCellsAcross} * kCellsAcross>;

// How two pictures show the same place.
struct Overlap {
  Warp warp = Warp::Identity();
  // The share of the overlap that they agree on, in which detail counts most.
  float agreement = 1;
  // The share of the first picture that is detail and in the overlap.
  float detail = 1;
  // For each of the two, the cells in which the other shows something else.
  std::array<Cells, 2> differing = {};
};

// By their summaries alone. Nothing unless they agree on most of a large part of both.
std::optional<Overlap> find_overlap(const PictureSummary& first, const PictureSummary& second);

}  // namespace scene::groups
