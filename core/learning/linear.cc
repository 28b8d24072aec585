#include "core/learning/linear.h"

#include <numeric>

#include "core/base/hash.h"
#include "core/base/random.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"

namespace scene {
namespace {

// The weights, and then the bias.
Row fit_one_svm(const Matrix& inputs, const Row& norms, const Row& present, float cost,
                Random random, Job& job) {
  constexpr int kEpochs = 200;
  constexpr float kTolerance = 0.02F;
  Row fitted = Row::Zero(inputs.cols() + 1);
  const auto rows = static_cast<float>(inputs.rows());
  const float positives = present.sum();
  if (positives == 0 || positives == rows) return fitted;
  const auto weights = cells(fitted).first(inputs.cols());
  float& bias = cells(fitted).back();
  Row duals = Row::Zero(inputs.rows());
  std::vector<Index> order(inputs.rows());
  std::ranges::iota(order, 0);
  float worst = kTolerance;
  for (int epoch = 0; epoch < kEpochs && worst >= kTolerance; ++epoch) {
    worst = 0;
    random.shuffle(order);
    for (const Index row : order) {
      const float sign = present(row) > 0 ? 1 : -1;
      const float give = (sign > 0 ? positives : rows - positives) / (cost * rows);
      const float slope =
          sign * (kernels::dot(weights, row_cells(inputs, row)) + bias) - 1 + give * duals(row);
      if (duals(row) == 0 && slope >= 0) continue;
      worst = std::max(worst, std::abs(slope));
      const float step = std::max(-duals(row), -slope / (norms(row) + 1 + give));
      duals(row) += step;
      kernels::add_scaled(sign * step, row_cells(inputs, row), weights);
      bias += sign * step;
    }
    job.checkpoint();
  }
  return fitted;
}

}  // namespace

Network::Layer fit_naive_bayes(const Matrix& inputs, const Matrix& present) {
  Network::Layer layer{Matrix::Zero(inputs.cols(), present.cols()), Row::Zero(present.cols())};
  const auto rows = static_cast<float>(inputs.rows());
  const Matrix sums = transposed_product(present, inputs);
  const Row total = inputs.colwise().sum();
  const Row squares = inputs.cwiseAbs2().colwise().sum();
  for (Index label = 0; label < present.cols(); ++label) {
    const float with = present.col(label).sum();
    const float without = rows - with;
    if (with == 0 || without == 0) continue;
    const Row mean_with = sums.row(label) / with;
    const Row mean_without = (total - sums.row(label)) / without;
    const Row scatter = squares - with * mean_with.cwiseAbs2() - without * mean_without.cwiseAbs2();
    const Row weights = (mean_with - mean_without).array() / (scatter.array() / rows).max(1e-2F);
    layer.weights.col(label) = weights.transpose();
    layer.bias(label) = std::log(with / without) - weights.dot(mean_with + mean_without) / 2;
  }
  return layer;
}

Network::Layer fit_svm(const Matrix& inputs, const Matrix& present, float cost, uint64_t seed,
                       Job& job) {
  const Row norms = inputs.rowwise().squaredNorm().transpose();
  Matrix fitted(present.cols(), inputs.cols() + 1);
  job.for_each(present.cols(), [&](size_t index) {
    const auto label = static_cast<Index>(index);
    fitted.row(label) = fit_one_svm(inputs, norms, present.col(label).transpose(), cost,
                                    Random(hash_of(seed, label)), job);
  });
  return {fitted.leftCols(inputs.cols()).transpose(), fitted.rightCols(1).transpose()};
}

}  // namespace scene
