#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/box.h"
#include "core/base/job.h"

namespace scene {

struct LabelledBox {
  Box box;
  std::string_view label;
};

// Which boxes of two versions of one scene are the same object, as pairs of positions. Each box is
// in at most one pair. A box may have moved, or have another label, but not much of both.
std::vector<std::pair<size_t, size_t>> match_boxes(std::span<const LabelledBox> before,
                                                   std::span<const LabelledBox> after, Job& job);

}  // namespace scene
