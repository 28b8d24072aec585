#pragma once

#include <span>
#include <string>

#include "core/base/box.h"
#include "core/base/job.h"
#include "core/base/matrix.h"
#include "core/corpus/predictions.h"

namespace scene::vsim {

// One scene's boxes, in fractions of the frame, and their labels or -1.
struct LabelledBoxes {
  std::span<const Box> boxes;
  std::span<const int> labels;
};

// The size, shape and place that each label's boxes usually have.
struct BoxNorms {
  // A row for each label and measure: the 10th, 50th and 90th percentile, then a histogram.
  Matrix spreads;
  // For each label, the share of its boxes that another label's box repeats.
  Row shared;

  static BoxNorms of(std::span<const LabelledBoxes> scenes, Index labels, Job& job);
  BoxOpinion judge(const LabelledBoxes& scene, size_t region, const LabelOpinion& opinion) const;

  static void fields(auto& self, auto&& field) {
    field("spreads", self.spreads);
    field("shared", self.shared);
  }
  void restore() const;

 private:
  BoxOpinion judge_as(const Box& box, int label) const;
};

}  // namespace scene::vsim
