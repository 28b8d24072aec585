#pragma once

#include <functional>

#include "core/base/matrix.h"

namespace scene {

// A negative log likelihood and its derivatives. Only the Hessian's lower triangle is read.
struct Objective {
  explicit Objective(Index size)
      : gradient(Eigen::VectorXd::Zero(size)), hessian(Eigen::MatrixXd::Zero(size, size)) {}

  void operator+=(const Objective& other) {
    loss += other.loss;
    gradient += other.gradient;
    hessian += other.hessian;
  }

  double loss = 0;
  Eigen::VectorXd gradient;
  Eigen::MatrixXd hessian;
};

struct Minimum {
  Row weights;
  int iterations = 0;
  bool converged = false;
};

// Newton's method on a convex objective, under a normal prior of this precision around `start`.
Minimum minimise(const std::function<Objective(const Row& weights)>& objective, const Row& start,
                 double precision);

}  // namespace scene
