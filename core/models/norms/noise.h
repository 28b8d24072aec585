#pragma once

#include <span>
#include <tuple>

#include "core/base/job.h"
#include "core/corpus/labels.h"

namespace scene::audit {

// What a model thinks of one given label. Labels are numbers, or -1 for none.
struct LabelOpinion {
  int32_t given = -1;
  // The probability that it is wrong.
  float wrong = 0;
  // The likeliest of the others, and its probability if the given one is ignored.
  int32_t suggestion = -1;
  float suggested = 0;
  // The probability of the given one, likewise.
  float probability = 0;
  // The likeliest by appearance alone.
  int32_t looks_like = -1;

  static auto fields(auto& self) {
    return std::tie(self.given, self.wrong, self.suggestion, self.suggested, self.probability,
                    self.looks_like);
  }
};

// How given labels come to differ from the true ones: some are redrawn uniformly, and some by the
// labels' frequencies. A model trained on such labels hedges, so its probabilities are sharpened
// to give those of the true label.
struct Noise {
  float sharpness = 1;
  float uniform = 0;
  float by_frequency = 0;
  // Of each label in training.
  Row counts;

  // The probabilities have a column a label, and may have one more for "none".
  LabelOpinion judge(const Row& probabilities, int given) const;

  static auto fields(auto& self) {
    return std::tie(self.sharpness, self.uniform, self.by_frequency, self.counts);
  }
  void restore() const;
};

// By maximum likelihood, from out-of-fold probabilities and the labels that were given.
Noise fit_noise(const Matrix& probabilities, std::span<const int> given, const Labels& labels,
                Job& job);

}  // namespace scene::audit
