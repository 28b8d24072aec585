#include "core/learning/newton.h"

#include <Eigen/Cholesky>

namespace scene {

Minimum minimise(const std::function<Objective(const Row& weights)>& objective, const Row& start,
                 double precision) {
  constexpr int kMaxIterations = 50;
  // In log likelihood: far below what the data can tell apart.
  constexpr double kTolerance = 0.05;
  const auto with_prior = [&](const Row& weights) {
    Objective sum = objective(weights);
    const Eigen::VectorXd shift = (weights - start).transpose().cast<double>();
    sum.loss += precision * shift.squaredNorm() / 2;
    sum.gradient += precision * shift;
    sum.hessian.diagonal().array() += precision;
    return sum;
  };
  Minimum best{start};
  Objective current = with_prior(start);
  for (bool improved = true; improved && best.iterations < kMaxIterations; ++best.iterations) {
    const Eigen::VectorXd step = -current.hessian.ldlt().solve(current.gradient);
    best.converged = -step.dot(current.gradient) / 2 < kTolerance;
    if (best.converged) break;
    improved = false;
    for (int halvings = 0; !improved && halvings < 20; halvings += 2) {
      const float length = std::ldexp(1.0F, -halvings);
      const Row weights = best.weights + length * step.transpose().cast<float>();
      Objective next = with_prior(weights);
      improved = next.loss < current.loss;
      if (!improved) continue;
      current = std::move(next);
      best.weights = weights;
    }
  }
  return best;
}

}  // namespace scene
