#include "core/learning/codebook.h"

#include <algorithm>

#include "core/archive/archive.h"
#include "core/base/random.h"
#include "core/kernels/elementwise.h"

namespace scene {
namespace {

constexpr int kIterations = 15;
constexpr Index kBlockRows = 2048;

}  // namespace

std::vector<int32_t> assign(const PointSet& codebook, const ByteMatrix& samples, Job& job) {
  std::vector<int32_t> words(samples.rows());
  job.for_each((samples.rows() + kBlockRows - 1) / kBlockRows, [&](size_t block) {
    const Index first = static_cast<Index>(block) * kBlockRows;
    const auto rows = samples.middleRows(first, std::min(kBlockRows, samples.rows() - first));
    std::ranges::copy(codebook.index.nearest(cells(rows)), words.begin() + first);
  });
  return words;
}

PointSet PointSet::of(ByteMatrix points) {
  PointSet set{.points = std::move(points), .index = {}};
  set.restore();
  return set;
}

void PointSet::restore() {
  constexpr Index kWidest = 4096;  // Squared distances fit 32 bits with room to spare.
  require_intact(points.cols() % 4 == 0 && points.cols() <= kWidest &&
                     (points.size() == 0 || points.maxCoeff() <= kernels::kMaxCoordinate),
                 "a set of points");
  index = kernels::PointIndex(cells(points), points.cols());
}

ByteMatrix search_points(const Matrix& rows, float scale, float offset) {
  Matrix padded = Matrix::Zero(rows.rows(), (rows.cols() + 3) / 4 * 4);
  padded.leftCols(rows.cols()) = rows;
  ByteMatrix points(padded.rows(), padded.cols());
  kernels::quantise(cells(padded), scale, offset, cells(points));
  return points;
}

PointSet learn_codebook(const ByteMatrix& samples, Index words, uint64_t seed, Job& job) {
  Random random(seed);
  ByteMatrix centres(words, samples.cols());
  for (auto centre : centres.rowwise()) centre = samples.row(random.below(samples.rows()));
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const std::vector<int32_t> assigned = assign(PointSet::of(centres), samples, job);
    MatrixOf<int32_t> sums = MatrixOf<int32_t>::Zero(words, samples.cols());
    std::vector<int32_t> sizes(words);
    for (Index sample = 0; sample < samples.rows(); ++sample) {
      const auto from = row_cells(samples, sample);
      const auto to = row_cells(sums, assigned[sample]);
      std::ranges::transform(from, to, to.begin(), std::plus());
      ++sizes[assigned[sample]];
    }
    for (Index word = 0; word < words; ++word) {
      if (sizes[word] == 0) {
        centres.row(word) = samples.row(random.below(samples.rows()));
      } else {
        centres.row(word) =
            ((sums.row(word).array() + sizes[word] / 2) / sizes[word]).cast<uint8_t>();
      }
    }
  }
  return PointSet::of(centres);
}

}  // namespace scene
