#pragma once

#include <span>
#include <string>
#include <tuple>

#include "core/base/box.h"
#include "core/base/job.h"
#include "core/base/matrix.h"

namespace scene::audit {

// One scene's boxes, in fractions of the frame, and their labels or -1.
struct LabelledBoxes {
  std::span<const Box> boxes;
  std::span<const int> labels;
};

// The size, shape and place that each label's boxes usually have.
struct BoxNorms {
  struct Oddness {
    // The probability that the box was drawn wrongly.
    double score = 0;
    // Such as "4.2 times as large as is usual".
    std::string how;
  };

  // A row for each label and measure: the 10th, 50th and 90th percentile, then a histogram.
  Matrix spreads;
  // For each label, the share of its boxes that another label's box repeats.
  Row shared;

  static BoxNorms of(std::span<const LabelledBoxes> scenes, Index labels, Job& job);
  Oddness judge(const Box& box, int label) const;

  static auto fields(auto& self) { return std::tie(self.spreads, self.shared); }
  void restore() const;
};

// The overlap from which two boxes with different labels count as one.
constexpr double kSameBox = 0.95;

}  // namespace scene::audit
