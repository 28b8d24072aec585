#pragma once

#include <span>

#include "core/base/job.h"
#include "core/corpus/labels.h"
#include "core/corpus/predictions.h"

namespace scene::vsim {

// The share of one label's objects that are given another, which looks like it.
struct Slip {
  int32_t given = 0;
  int32_t truth = 0;
  float rate = 0;

  static void fields(auto& self, auto&& field) {
    field("given", self.given);
    field("truth", self.truth);
    field("rate", self.rate);
  }
};

// How given labels come to differ from the true ones: some are redrawn uniformly, some by the
// labels' frequencies, and some slip to a lookalike. A model trained on such labels hedges, so its
// probabilities are sharpened to give those of the true label.
struct Noise {
  float sharpness = 1;
  float uniform = 0;
  float by_frequency = 0;
  // Of each label in training.
  Row counts;
  // In order of the given label.
  std::vector<Slip> slips = {};

  // The probabilities have a column a label, and may have one more for "none".
  LabelOpinion judge(const Row& probabilities, int given) const;

  static void fields(auto& self, auto&& field) {
    field("sharpness", self.sharpness);
    field("uniform", self.uniform);
    field("by_frequency", self.by_frequency);
    field("counts", self.counts);
    field("slips", self.slips);
  }
  void restore() const;
};

// By maximum likelihood, from out-of-fold probabilities and the labels that were given.
Noise fit_noise(const Matrix& probabilities, std::span<const int> given, const Labels& labels,
                Job& job);

}  // namespace scene::vsim
