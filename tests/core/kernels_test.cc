// Every instruction set that this machine has is checked against plain arithmetic.
#include <hwy/targets.h>

#include <cmath>
#include <numbers>

#include "core/kernels/activations.h"
#include "core/kernels/dense_sift.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/nearest.h"
#include "core/kernels/products.h"
#include "core/topics/topic_rows.h"
#include "tests/core/support.h"

namespace scene::kernels {
namespace {

class Kernels : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  Random random{1};
};

INSTANTIATE_TEST_SUITE_P(Targets, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(Kernels, ProductsOfAnyShapeMatchEigen) {
  for (int trial = 0; trial < 60; ++trial) {
    const Matrix a = random_matrix(random.below(trial < 5 ? 700 : 40), random.below(300), random);
    const Matrix b = random_matrix(a.cols(), 1 + random.below(150), random);
    const Matrix expected = a.lazyProduct(b);
    EXPECT_LT(largest_difference(product(a, b), expected), 1e-4);
    EXPECT_LT(largest_difference(transposed_product(Matrix(a.transpose()), b), expected), 1e-4);
  }
}

std::array<ByteColumns, 2> packed_both_ways(const Matrix& values) {
  SignedRows transposed;
  transposed.assign(Matrix(values.transpose()));
  std::array<ByteColumns, 2> packed;
  packed[0].assign(values);
  packed[1].assign_transposed(transposed);
  return packed;
}

TEST_P(Kernels, ProductsOfBytesAreCloseToThoseOfFloats) {
  for (int trial = 0; trial < 40; ++trial) {
    Matrix a = random_matrix(1 + random.below(30), 1 + random.below(200), random, -0.2F, 1);
    const Matrix b = random_matrix(a.cols(), 1 + random.below(150), random);
    // One huge row must cost the others nothing.
    a.row(0) *= 1000;
    ByteRows left;
    left.assign(a);
    for (ByteColumns& right : packed_both_ways(b)) {
      right.bias.setOnes();
      Matrix found(a.rows(), right.scales.size());
      multiply(left, right, found);
      add_product(left, right, found);
      Matrix error = found.leftCols(b.cols()).array() / 2 - 1 - a.lazyProduct(b).array();
      error.row(0) /= 1000;
      EXPECT_LT(error.cwiseAbs().maxCoeff(), 0.015 * std::sqrt(a.cols()));
    }
  }
}

TEST_P(Kernels, TheLargestBytesDoNotOverflow) {
  Matrix a = Matrix::Ones(1, 4000);
  a(0, 0) = 0;
  ByteRows left;
  left.assign(a);
  // Columns of one sign, with all of their values or only some.
  Matrix b = random_matrix(4000, 40, random, 0.9F, 1);
  for (Index column = 0; column < b.cols(); ++column) {
    for (Index row = 0; row < b.rows(); ++row)
      b(row, column) *= random.below(20) > column / 2 ? 0.0F : column % 2 == 0 ? 1.0F : -1.0F;
  }
  const Matrix exact = a.lazyProduct(b);
  for (const ByteColumns& right : packed_both_ways(b)) {
    Matrix found(1, right.scales.size());
    multiply(left, right, found);
    for (Index column = 0; column < b.cols(); ++column)
      EXPECT_NEAR(found(0, column) / exact(0, column), 1, 0.003);
  }
}

TEST_P(Kernels, AttentionKeepsALongTailOfSmallWeights) {
  Matrix logits = random_matrix(3, 1024, random, -11, -9);
  logits.col(5).setZero();
  logits.rightCols(7).setConstant(-1e30F);
  ByteRows weights;
  attention_weights(logits, weights);
  const Matrix found = weights.scales.asDiagonal() * weights.bytes.cast<float>();
  for (Index row = 0; row < logits.rows(); ++row) {
    const Row powers = (logits.row(row).array().max(-100) * std::numbers::ln2_v<float>).exp();
    EXPECT_NEAR(found(row, 5), 1 / powers.sum(), 0.03);
    EXPECT_NEAR(found.row(row).sum(), 1, 1e-5);
    EXPECT_EQ(found.row(row).tail(7).sum(), 0);
  }
}

TEST_P(Kernels, GeluAndLayerNormMatchTheirFormulas) {
  const Row x = Row::LinSpaced(203, -30, 12);
  Row found = x;
  gelu_in_place(cells(found));
  const Row exact = x.unaryExpr([](float v) { return v * std::erfc(-v / std::sqrt(2.0F)) / 2; });
  EXPECT_LT(largest_difference(found, exact), 1e-3);
  const Row gain = random_matrix(1, x.size(), random);
  const Row bias = random_matrix(1, x.size(), random);
  normalise(cells(x), 0.5F, cells(gain), cells(bias), cells(found));
  const Row centred = x.array() - x.mean();
  const Row unit = centred / std::sqrt(centred.squaredNorm() / x.size() + 0.5F);
  EXPECT_LT(largest_difference(found, unit.cwiseProduct(gain) + bias), 1e-5);
}

TEST_P(Kernels, ZerosThatAreSkippedChangeNoProduct) {
  Matrix a = random_matrix(301, 270, random, -9, 1).cwiseMax(0.0F);
  a.topRows(12).setZero();
  const Matrix b = random_matrix(270, 203, random);
  const Matrix wide = product(a, b);
  EXPECT_LT(largest_difference(wide, a.lazyProduct(b)), 1e-4);
  EXPECT_EQ(transposed_product(Matrix(a.transpose()), b), wide);
  // A narrow product skips nothing.
  EXPECT_EQ(product(a, b.leftCols(64)), wide.leftCols(64));
}

TEST_P(Kernels, ARowsProductIsTheSameAloneAndAmongOthers) {
  const Matrix a = random_matrix(50, 200, random);
  const Matrix b = random_matrix(200, 77, random);
  const Matrix all = product(a, b);
  for (Index row = 0; row < a.rows(); ++row) EXPECT_EQ(product(a.row(row), b), all.row(row));
}

TEST_P(Kernels, SearchesEqualBruteForceWithTies) {
  for (int trial = 0; trial < 40; ++trial) {
    const Index dimension = 4 + 4 * random.below(33);
    // Two extreme levels give many ties, and the largest products there are.
    const auto draw = [&](Index rows) {
      ByteMatrix bytes(rows, dimension);
      for (uint8_t& cell : cells(bytes))
        cell = trial % 2 == 0 ? random.below(2) * kMaxCoordinate : random.below(128);
      return bytes;
    };
    const ByteMatrix points = draw(1 + random.below(400));
    const ByteMatrix queries = draw(1 + random.below(20));
    const size_t count = 1 + random.below(60);
    const size_t begin = random.below(points.rows());
    const PointRange skipped{begin, begin + random.below(points.rows() - begin + 1)};
    const PointIndex index(cells(points), dimension);
    const auto nearest = index.nearest(cells(queries));
    const auto neighbors = index.neighbors(cells(queries), count, skipped);
    for (Index query = 0; query < queries.rows(); ++query) {
      std::vector<Neighbor> expected(points.rows());
      for (int32_t point = 0; point < points.rows(); ++point) {
        expected[point] = {
            (points.row(point).cast<int>() - queries.row(query).cast<int>()).squaredNorm(), point};
      }
      EXPECT_EQ(nearest[query], std::ranges::min(expected).index);
      expected.erase(expected.begin() + skipped.begin, expected.begin() + skipped.end);
      std::ranges::sort(expected);
      expected.resize(std::min(count, expected.size()));
      EXPECT_EQ(neighbors[query], expected);
    }
  }
}

TEST_P(Kernels, ElementwiseLoopsMatchEigenAtEveryLength) {
  for (Index length = 1; length < 70; ++length) {
    const Row x = random_matrix(1, length, random, -9, 9);
    const Row y = random_matrix(1, length, random, 0.001F, 9);
    EXPECT_NEAR(dot(cells(x), cells(y)), x.dot(y), 1e-3);
    Row result = y;
    add_scaled(2, cells(x), cells(result));
    EXPECT_LT(largest_difference(result, y + 2 * x), 1e-5);
    result = y;
    log_in_place(cells(result));
    EXPECT_LT(largest_difference(result, y.array().log()), 1e-5);
    result = x;
    EXPECT_NEAR(softmax_in_place(cells(result)), std::log(x.array().exp().sum()), 1e-4);
    EXPECT_LT(largest_difference(result, x.array().exp() / x.array().exp().sum()), 1e-5);
    ByteMatrix bytes(1, length);
    quantise(cells(x), 10, 64, cells(bytes));
    EXPECT_LE(largest_difference(bytes.cast<float>(), (x.array() * 10 + 64).max(0).min(127)),
              0.501);
    Row positive = y;
    Row negative = y;
    add_rectified(cells(x), 1, cells(positive), cells(negative));
    EXPECT_LT(largest_difference(positive, y.array() + (x.array() - 1).max(0)), 1e-5);
    EXPECT_LT(largest_difference(negative, y.array() + (-x.array() - 1).max(0)), 1e-5);
  }
}

TEST_P(Kernels, DrawsAreInProportionToTheWeights) {
  for (Index length = 1; length < 70; ++length) {
    const Row x = random_matrix(1, length, random, 0.1F, 1);
    const Row y = random_matrix(1, length, random, 0.1F, 1);
    const TopicRows padded_x = TopicRows::of(x);
    const TopicRows padded_y = TopicRows::of(y);
    constexpr int kDraws = 20'000;
    Row shares = Row::Zero(length);
    for (int draw = 0; draw < kDraws; ++draw)
      shares(draw_from_product(padded_x.padded(), padded_y.padded(), (draw + 0.5F) / kDraws)) +=
          1.0F / kDraws;
    EXPECT_LT(largest_difference(shares, x.cwiseProduct(y) / x.dot(y)), 3e-4);
    EXPECT_LT(draw_from_product(padded_x.padded(), padded_y.padded(), std::nextafter(1.0F, 0.0F)),
              length);
  }
}

TEST_P(Kernels, SharesFollowTheUpdateOfCollapsedVariationalBayes) {
  for (const Index topics : {1, 5, 16, 50, 203}) {
    const auto drawn = [&](Index rows) {
      return TopicRows::of(random_matrix(rows, topics, random, 0.1F, 3));
    };
    const TopicRows terms = drawn(3);
    const TopicRows document = drawn(1);
    const TopicRows prior = drawn(1);
    const TopicRows scale = drawn(1);
    const TopicRows scratch(2, topics);
    const ShareRows shares(1, topics);
    const std::array pairs{TermCount{2, 3}};
    const Row others = terms.row(2);
    const Row rest = document.row();
    Row expected = Row::Zero(topics);
    for (int sweep = 0; sweep < 3; ++sweep) {
      // Two of the pair's three tokens stay in the counts.
      const Row weights = (rest + 2 * expected + prior.row()).array() *
                          ((others + 2 * expected).array() + 0.5F) * scale.row().array();
      expected = weights / weights.sum();
      float mass = 0;
      learn_shares({pairs, shares.data(), document.data(), prior.data(), terms.data(), 0.5F,
                    scale.data(), terms.width(), scratch.data()},
                   &mass);
      EXPECT_NEAR(mass / weights.sum(), 1, 0.005);
      EXPECT_LT(largest_difference(document.row(), rest + 3 * expected),
                0.02 * expected.maxCoeff());
      EXPECT_LT(largest_difference(terms.row(2), others + 3 * expected),
                0.02 * expected.maxCoeff());
    }
    const TopicRows sum(1, topics);
    add_shares(3, shares.data(), sum.padded());
    EXPECT_LT(largest_difference(sum.row(), document.row() - rest), 1e-5);
  }
}

// Straight from the definition, for a descriptor whose support is inside the picture.
Row plain_sift(const Matrix& grey, int top, int left, int cell) {
  Row descriptor = Row::Zero(kSiftLength);
  for (int index = 0; index < 16; ++index) {
    double window = 1;
    for (const int position : {index / 4, index % 4}) {
      double sum = 0;
      for (int d = 1 - cell; d < cell; ++d)
        sum += std::exp(-std::pow((d + (position - 1.5) * cell) / (2 * cell), 2) / 2);
      window *= sum;
    }
    for (int dy = 1 - cell; dy < cell; ++dy) {
      for (int dx = 1 - cell; dx < cell; ++dx) {
        const int y = top + index / 4 * cell + dy;
        const int x = left + index % 4 * cell + dx;
        const double gx = grey(y, x + 1) - grey(y, x - 1);
        const double gy = grey(y + 1, x) - grey(y - 1, x);
        const double bin = std::atan2(gy, gx) * 4 / std::numbers::pi + 8;
        const double weight =
            window * std::hypot(gx, gy) * (cell - std::abs(dx)) * (cell - std::abs(dy));
        descriptor(index * 8 + static_cast<int>(bin) % 8) += weight * (1 - (bin - std::floor(bin)));
        descriptor(index * 8 + static_cast<int>(bin + 1) % 8) += weight * (bin - std::floor(bin));
      }
    }
  }
  return descriptor.normalized().cwiseMin(0.2F).normalized();
}

TEST_P(Kernels, DenseSiftFollowsItsDefinition) {
  const Matrix grey = random_matrix(37, 45, random, 0, 1);
  const DenseSift sift(cells(grey), 45, 37, 4);
  ASSERT_EQ(sift.rows(), 7);
  ASSERT_EQ(sift.columns(), 9);
  Matrix descriptors(9, kSiftLength);
  for (int row = 1; row < 6; ++row) {
    sift.describe_row(row, 0, cells(descriptors));
    for (int column = 1; column < 8; ++column) {
      EXPECT_LT(
          largest_difference(descriptors.row(column), plain_sift(grey, 4 * row, 4 * column, 4)),
          2e-3);
    }
  }
  EXPECT_EQ(DenseSift(cells(grey), 12, 37, 4).rows(), 0);
}

}  // namespace
}  // namespace scene::kernels
