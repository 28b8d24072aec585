#include "core/learning/logistic.h"

#include "core/kernels/products.h"
#include "core/learning/newton.h"

namespace scene {

Row fit_logistic(const Matrix& rows, std::span<const uint8_t> outcomes, const Row& start,
                 double precision, Job& job) {
  constexpr Index kBlockRows = 4096;
  const auto objective = [&](const Row& weights) {
    Objective sum(weights.size());
    for (Index first = 0; first < rows.rows(); first += kBlockRows) {
      const auto block = rows.middleRows(first, std::min(kBlockRows, rows.rows() - first));
      const Eigen::ArrayXf logits = block.lazyProduct(weights.transpose());
      const Eigen::ArrayXf truth =
          Eigen::Map<const Eigen::ArrayX<uint8_t>>(&outcomes[first], block.rows()).cast<float>();
      const Eigen::ArrayXf predicted = logits.max(-30).logistic();
      sum.loss += (logits.max(0) - truth * logits + (1 + (-logits.abs().min(30)).exp()).log())
                      .cast<double>()
                      .sum();
      sum.gradient +=
          product((predicted - truth).matrix().transpose(), block).transpose().cast<double>();
      const Matrix weighted = (predicted * (1 - predicted)).matrix().asDiagonal() * block;
      sum.hessian += transposed_product(block, weighted).cast<double>();
      job.checkpoint();
    }
    return sum;
  };
  return minimise(objective, start, precision).weights;
}

}  // namespace scene
