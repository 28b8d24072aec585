#include "core/learning/fisher.h"

#include <numbers>

#include "core/archive/archive.h"

namespace scene {
namespace {

ByteMatrix points_of(const Matrix& projected) { return search_points(projected, 7, 64); }

// For each word: how many rows it has, their sum, and the sum of their squares.
struct WordSums {
  WordSums(const PointSet& centres, const Matrix& rows)
      : counts(Eigen::ArrayXf::Zero(centres.points.rows())),
        sums(Matrix::Zero(counts.size(), rows.cols())),
        squares(sums) {
    const ByteMatrix points = points_of(rows);
    const std::vector<int32_t> words = centres.index.nearest(cells(points));
    for (Index row = 0; row < rows.rows(); ++row) {
      ++counts(words[row]);
      sums.row(words[row]) += rows.row(row);
      squares.row(words[row]) += rows.row(row).cwiseAbs2();
    }
  }

  Eigen::ArrayXf counts;
  Matrix sums;
  Matrix squares;
};

}  // namespace

Row FisherEncoder::encode(const Matrix& descriptors) const {
  if (descriptors.rows() == 0) return Row::Zero(length());
  require_intact(descriptors.cols() == projection.inputs(), "a descriptor's length");
  const WordSums found(centres, projection.apply(descriptors));
  const Matrix offsets = found.sums.array() - means.array().colwise() * found.counts;
  const Matrix squares = found.squares.array() - means.array() * (found.sums + offsets).array();
  Matrix both(2 * means.rows(), means.cols());
  both << offsets.cwiseProduct(inverse_spreads),
      ((squares.array() * inverse_spreads.array().square()).colwise() - found.counts).matrix() /
          std::numbers::sqrt2_v<float>;
  // Roots keep a repeated texture from drowning all else.
  const auto values = Eigen::Map<const Row>(both.data(), both.size()).array();
  return (values / (values.abs() + 1e-6F).sqrt()).matrix().normalized();
}

void FisherEncoder::restore() const {
  require_intact(
      means.size() > 0 && means.rows() == centres.points.rows() &&
          means.cols() == centres.points.cols() && means.cols() == projection.outputs() &&
          inverse_spreads.rows() == means.rows() && inverse_spreads.cols() == means.cols(),
      "a Fisher encoder");
}

FisherEncoder learn_fisher_encoder(const Matrix& samples, Index length, Index words, uint64_t seed,
                                   Job& job) {
  FisherEncoder encoder;
  encoder.projection = learn_projection(samples, length, 0, seed, job);
  const Matrix projected = encoder.projection.apply(samples);
  encoder.centres = learn_codebook(points_of(projected), words, seed, job);
  const WordSums found(encoder.centres, projected);
  const Eigen::ArrayXf counts = found.counts.max(1);
  encoder.means = found.sums.array().colwise() / counts;
  const Matrix variances =
      (found.squares.array().colwise() / counts - encoder.means.array().square()).max(0);
  // Blank areas give a word with no spread of its own.
  encoder.inverse_spreads =
      (variances.array().rowwise() + (variances.colwise().mean().array() / 10 + 1e-4F)).rsqrt();
  return encoder;
}

}  // namespace scene
