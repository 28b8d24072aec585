#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/error.h"
#include "core/base/matrix.h"
#include "core/base/random.h"

namespace scene {

inline Matrix random_matrix(Index rows, Index columns, Random& random, float low = -1,
                            float high = 1) {
  Matrix matrix(rows, columns);
  for (float& cell : cells(matrix)) cell = random.between(low, high);
  return matrix;
}

inline float largest_difference(const Matrix& a, const Matrix& b) {
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

// An index in proportion to the weights.
inline int draw_index(const Row& weights, Random& random) {
  float left = random.uniform() * weights.sum();
  int index = 0;
  while (index + 1 < weights.size() && (left -= weights(index)) >= 0) ++index;
  return index;
}

inline auto fails_with(const std::string& cause) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(cause));
}

}  // namespace scene
