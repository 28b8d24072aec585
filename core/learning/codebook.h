#pragma once

#include <vector>

#include "core/base/job.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/kernels/nearest.h"

namespace scene {

// Byte vectors, as kernels/nearest.h wants them, together with their search index.
struct PointSet {
  ByteMatrix points;
  kernels::PointIndex index;

  static PointSet of(ByteMatrix points);
  static void fields(auto& self, auto&& field) { field("points", self.points); }
  void restore();
};

// Rows as points: scaled, shifted, rounded, and padded to a multiple of four.
ByteMatrix search_points(const Matrix& rows, float scale, float offset);

// Up to `count` random rows. A picture too small for any descriptor counts as blank.
template <class Dense>
Dense sample_rows(const Dense& rows, Index count, Random& random) {
  if (rows.rows() == 0) return Dense::Zero(1, rows.cols());
  Dense sample(std::min(count, rows.rows()), rows.cols());
  for (auto row : sample.rowwise()) row = rows.row(random.below(rows.rows()));
  return sample;
}

// The number of each row's nearest centre.
std::vector<int32_t> assign(const PointSet& codebook, const ByteMatrix& samples, Job& job);

// k-means centres, whose numbers are visual words. There must be a sample.
PointSet learn_codebook(const ByteMatrix& samples, Index words, uint64_t seed, Job& job);

}  // namespace scene
