#pragma once

#include "core/base/job.h"
#include "core/base/matrix.h"

namespace scene {

// Principal components, strongest first, scaled so that the outputs' mean variance is one.
struct Projection {
  Row mean;
  Matrix axes;

  Index inputs() const { return axes.rows(); }
  Index outputs() const { return axes.cols(); }
  Matrix apply(const Matrix& rows) const;

  static void fields(auto& self, auto&& field) {
    field("mean", self.mean);
    field("axes", self.axes);
  }
  void restore() const;
};

// `whitening` runs from 0, which keeps distances, to 1, which makes all variances equal. There must
// be a sample.
Projection learn_projection(Matrix samples, Index outputs, float whitening, uint64_t seed,
                            Job& job);

}  // namespace scene
