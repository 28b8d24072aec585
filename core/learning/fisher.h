#pragma once

#include "core/learning/codebook.h"
#include "core/learning/projection.h"

namespace scene {

// Fisher vectors with hard assignment: for each word, how the descriptors that fall to it differ
// from its usual mean and spread. They say far more than the words' counts.
struct FisherEncoder {
  Projection projection;
  PointSet centres;
  // Words x projected values.
  Matrix means;
  Matrix inverse_spreads;

  Index length() const { return 2 * means.size(); }
  // Of unit length, or zero without descriptors.
  Row encode(const Matrix& descriptors) const;

  static void fields(auto& self, auto&& field) {
    field("projection", self.projection);
    field("centres", self.centres);
    field("means", self.means);
    field("inverse_spreads", self.inverse_spreads);
  }
  void restore() const;
};

// Descriptors are reduced to `length` values, a multiple of four. There must be a sample.
FisherEncoder learn_fisher_encoder(const Matrix& samples, Index length, Index words, uint64_t seed,
                                   Job& job);

}  // namespace scene
