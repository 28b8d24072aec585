#pragma once

#include "core/models/locator/locator.h"

namespace scene::locator {

// What the networks make of one box.
struct Reading {
  Box box;
  // With its edges where the object's are thought to be.
  Box mended;
  // For each edge, the log probability that it is in place, and how far off it is expected to be.
  // The worst come first.
  Eigen::RowVector4f in_place;
  Eigen::RowVector4f off;
  // The probability of each label, and last of no object.
  Row names;

  float objectness() const { return std::max(1e-4F, 1 - names(names.size() - 1)); }
};

struct Detection : Reading {
  // That of the cell which found it.
  float fit = 0;
  int label = 0;
  // From 0 to 1, but no probability.
  float score = 0;
};

// A picture as some parts of a locator see it. Their answers are averaged.
class Look {
 public:
  Look(std::span<const Part> parts, const Sight& sight, Job& job);

  cv::Size grid() const { return view_.grid; }
  std::vector<Reading> read(std::span<const Box> boxes) const;
  // The best first.
  std::vector<Detection> detect() const;

 private:
  std::span<const Part> parts_;
  View view_;
  std::vector<Trunk::Pass> passes_;
  Job& job_;
};

}  // namespace scene::locator
