#include "core/learning/pool.h"

#include "core/archive/archive.h"
#include "core/kernels/elementwise.h"
#include "core/learning/newton.h"
#include "core/learning/term_weights.h"

namespace scene {
namespace {

constexpr double kPriorPrecision = 1;
constexpr size_t kBlockScenes = 64;

// The derivatives are by the weights in their row-major order.
void add_example(const Pool& pool, const LabelledTerms& example, const Row& log_prior,
                 Objective& sum) {
  const Terms& terms = example.terms;
  const Index count = pool.weights.rows();
  const Index gates = pool.weights.cols();
  Matrix logits = pool.combine(terms).rowwise() + log_prior;
  Matrix centred(count, logits.cols());
  Matrix weighted(count, logits.cols());
  for (Index region = 0; region < logits.rows(); ++region) {
    const int label = example.labels[region];
    if (label < 0) continue;
    sum.loss -= logits(region, label);
    sum.loss += kernels::softmax_in_place(row_cells(logits, region));
    const Eigen::VectorXd gate = terms.gates.row(region).transpose().cast<double>();
    const Eigen::MatrixXd gate_products = gate * gate.transpose();
    for (Index k = 0; k < count; ++k) {
      const float mean =
          kernels::dot(row_cells(logits, region), row_cells(terms.values[k], region));
      centred.row(k) = terms.values[k].row(region).array() - mean;
      weighted.row(k) = centred.row(k).cwiseProduct(logits.row(region));
      sum.gradient.segment(k * gates, gates) -= centred(k, label) * gate;
      for (Index j = 0; j <= k; ++j) {
        sum.hessian.block(k * gates, j * gates, gates, gates) +=
            kernels::dot(row_cells(weighted, k), row_cells(centred, j)) * gate_products;
      }
    }
  }
}

Objective objective(const Pool& pool, std::span<const LabelledTerms> examples, const Row& log_prior,
                    Job& job) {
  const Index size = pool.weights.size();
  std::vector blocks((examples.size() + kBlockScenes - 1) / kBlockScenes, Objective(size));
  job.for_each(blocks.size(), [&](size_t block) {
    const size_t end = std::min(examples.size(), (block + 1) * kBlockScenes);
    for (size_t i = block * kBlockScenes; i < end; ++i) {
      add_example(pool, examples[i], log_prior, blocks[block]);
      job.checkpoint();
    }
  });
  Objective total(size);
  for (const Objective& block : blocks) total += block;
  return total;
}

}  // namespace

Matrix Pool::combine(const Terms& terms) const {
  require_intact(!names.empty() && terms.gates.cols() == weights.cols(), "a pool's terms");
  const std::vector<Index> places = places_of_terms(names, terms.names);
  Matrix sum = Matrix::Zero(terms.gates.rows(), terms.values.front().cols());
  for (Index region = 0; region < sum.rows(); ++region) {
    for (Index k = 0; k < weights.rows(); ++k) {
      kernels::add_scaled(kernels::dot(row_cells(weights, k), row_cells(terms.gates, region)),
                          row_cells(terms.values[places[k]], region), row_cells(sum, region));
    }
  }
  return sum;
}

void Pool::restore() const {
  require_intact(weights.rows() == std::ssize(names), "a pool's weights");
}

Pool fit_pool(std::span<const LabelledTerms> examples, const Row& log_prior, Job& job) {
  const Terms& first = examples.front().terms;
  Pool pool{.names = first.names,
            .weights = Matrix::Zero(std::ssize(first.names), first.gates.cols())};
  pool.weights.col(0) = Eigen::Map<const Eigen::VectorXf>(first.starts.data(), pool.weights.rows());
  const Minimum best = minimise(
      [&](const Row& weights) {
        std::ranges::copy(weights, pool.weights.data());
        return objective(pool, examples, log_prior, job);
      },
      pool.weights.reshaped<Eigen::RowMajor>().transpose(), kPriorPrecision);
  std::ranges::copy(best.weights, pool.weights.data());
  pool.iterations = best.iterations;
  pool.converged = best.converged;
  return pool;
}

Matrix probabilities(Matrix log_ratios, const Row& log_prior) {
  log_ratios.rowwise() += log_prior;
  for (Index row = 0; row < log_ratios.rows(); ++row) {
    kernels::softmax_in_place(row_cells(log_ratios, row));
  }
  return log_ratios;
}

}  // namespace scene
