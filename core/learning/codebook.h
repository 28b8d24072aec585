#pragma once

#include <tuple>
#include <vector>

#include "core/base/job.h"
#include "core/base/matrix.h"
#include "core/kernels/nearest.h"

namespace scene {

// Byte vectors, as kernels/nearest.h wants them, together with their search index.
struct PointSet {
  ByteMatrix points;
  kernels::PointIndex index;

  static PointSet of(ByteMatrix points);
  static auto fields(auto& self) { return std::tie(self.points); }
  void restore();
};

// Rows as points: scaled, shifted, rounded, and padded to a multiple of four.
ByteMatrix search_points(const Matrix& rows, float scale, float offset);

// k-means centres, whose numbers are visual words. There must be a sample.
PointSet learn_codebook(const ByteMatrix& samples, Index words, uint64_t seed, Job& job);

}  // namespace scene
