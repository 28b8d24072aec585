#pragma once

#include <vector>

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

// Log odds of one kind of fault, by a network that tells planted faults from given cases.
struct Scores {
  // The corpus's own cases. Some are faults too, and it shows in how many score as only faults do.
  std::vector<float> given;
  std::vector<float> planted;
  // Further planted ones, whose like is never among the given: a picture that has lost its only
  // box is not trained on.
  std::vector<float> unmatched;
  // The faults that a corpus may well have for each planted one, where real ones score lower.
  double usual_share = 0;
};

Calibration calibrate(Scores scores);

}  // namespace scene::critic
