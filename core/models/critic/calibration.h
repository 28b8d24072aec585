#pragma once

#include <span>

namespace scene::critic {

// From a network's log odds of one kind of fault to its probability in the user's corpus.
struct Calibration {
  float slope = 1;
  float shift = 0;
  // The share of the corpus's cases that have the fault.
  float rate = 0;

  float probability(double log_odds) const;

  static void fields(auto& self, auto&& field) {
    field("slope", self.slope);
    field("shift", self.shift);
    field("rate", self.rate);
  }
};

// From the log odds of faults that were planted, and of the corpus's own cases. Some of those are
// faults too, and how many shows in how many of them score as only faults do.
Calibration calibrate(std::span<const float> planted, std::span<const float> given);

}  // namespace scene::critic
