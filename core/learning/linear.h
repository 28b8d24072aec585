#pragma once

#include "core/learning/network.h"

// Linear classifiers, one for each column of `present`, which holds 0 or 1 for each row of inputs.
// The inputs are standardised. A class with no example for or against it gets no weights.
namespace scene {

// Gaussian naive Bayes, with one variance an input for both outcomes. It gives log odds.
Network::Layer fit_naive_bayes(const Matrix& inputs, const Matrix& present);

// Support vector machines, by coordinate descent in the dual (Hsieh and others). Each minimises
//   (|weights|^2 + bias^2) / 2 + the sum over rows of its cost * max(0, 1 - margin)^2,
// where the rows of either outcome together cost half of `cost` times the number of rows.
Network::Layer fit_svm(const Matrix& inputs, const Matrix& present, float cost, uint64_t seed,
                       Job& job);

}  // namespace scene
