#include "core/learning/projection.h"

#include <Eigen/Eigenvalues>

#include "core/archive/archive.h"
#include "core/base/random.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"

namespace scene {
namespace {

constexpr int kPowerIterations = 3;
constexpr Index kSpareAxes = 16;

struct Spectrum {
  Row values;  // Descending.
  Matrix vectors;
};

// Of transpose(rows) * rows.
Spectrum spectrum_of(const Matrix& rows) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      transposed_product(rows, rows).cast<double>());
  return {solver.eigenvalues().reverse().cwiseMax(0).transpose().cast<float>(),
          solver.eigenvectors().rowwise().reverse().cast<float>()};
}

// Orthonormal columns with the same span, by modified Gram-Schmidt. Those past its rank are zero.
Matrix orthonormal(const Matrix& columns) {
  Matrix rows = columns.transpose();
  for (Index i = 0; i < rows.rows(); ++i) {
    const float length = rows.row(i).norm();
    for (Index j = 0; j < i; ++j) {
      const float shared = kernels::dot(row_cells(rows, j), row_cells(rows, i));
      kernels::add_scaled(-shared, row_cells(rows, j), row_cells(rows, i));
    }
    const float rest = rows.row(i).norm();
    rows.row(i) *= rest > 1e-5F * length ? 1 / rest : 0;
  }
  return rows.transpose();
}

// transpose(samples) * samples * axes, in blocks so that it can be stopped.
Matrix spread_along(const Matrix& samples, const Matrix& axes, Job& job) {
  constexpr Index kBlockRows = 512;
  Matrix spread = Matrix::Zero(axes.rows(), axes.cols());
  for (Index first = 0; first < samples.rows(); first += kBlockRows) {
    const auto block = samples.middleRows(first, std::min(kBlockRows, samples.rows() - first));
    spread += transposed_product(block, product(block, axes));
    job.checkpoint();
  }
  return spread;
}

}  // namespace

Matrix Projection::apply(const Matrix& rows) const {
  // Bounds the harm that one wild vector can do downstream.
  static constexpr float kBound = 50;
  return product(Matrix(rows.rowwise() - mean), axes).unaryExpr([](float value) {
    return std::isnan(value) ? 0 : std::clamp(value, -kBound, kBound);
  });
}

void Projection::restore() const {
  require_intact(mean.size() == inputs() && axes.size() > 0, "a projection");
}

Projection learn_projection(Matrix samples, Index outputs, float whitening, uint64_t seed,
                            Job& job) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(samples.cols());
  for (const auto& sample : samples.rowwise()) sum += sample.cast<double>();
  Projection projection;
  projection.mean = (sum / samples.rows()).cast<float>();
  samples.rowwise() -= projection.mean;
  // Users' vectors come in any unit, and powers of their spread must fit a float.
  const float unit = std::max(samples.cwiseAbs().maxCoeff(), 1e-20F);
  samples /= unit;

  outputs = std::min(outputs, samples.cols());
  Random random(seed);
  Matrix basis = Matrix::Identity(samples.cols(), std::min(outputs + kSpareAxes, samples.cols()));
  if (basis.cols() < basis.rows()) {
    for (float& cell : cells(basis)) cell = random.between(-1, 1);
    for (int iteration = 0; iteration < kPowerIterations; ++iteration) {
      basis = orthonormal(spread_along(samples, basis, job));
    }
  }
  const Spectrum spectrum = spectrum_of(product(samples, basis));
  const Row variances = spectrum.values.head(outputs) / samples.rows();
  Row scales = (variances.array() + 1e-4F * variances(0) + 1e-20F).pow(-whitening / 2);
  const float mean_variance = (scales.array().square() * variances.array()).mean();
  scales *= mean_variance > 0 ? 1 / (std::sqrt(mean_variance) * unit) : 0;
  projection.axes = product(basis, spectrum.vectors.leftCols(outputs)) * scales.asDiagonal();
  return projection;
}

}  // namespace scene
