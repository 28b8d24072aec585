// Gaussian derivatives are separable and steerable, so five separable filters a scale give all
// directions, and every step is a matrix product.
#include "core/features/classic/textons.h"

#include <array>
#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>

#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"

namespace scene {
namespace {

constexpr std::array kSigmas{0.8F, 1.6F, 3.2F};
constexpr int kFilterReach = 10;
constexpr int kDirections = 6;
// The basis responses of one scale, by their derivatives. For each order in y, those in x ascend.
enum Basis : uint8_t { kSmooth, kX, kXX, kY, kXY, kYY, kBasisSize };
constexpr std::array<Index, 3> kFirstOfOrderInY{kSmooth, kY, kYY};

// Rows: a Gaussian, and its first and second derivatives with zero mean and unit absolute sum.
Matrix derivative_taps(float sigma) {
  const int radius = static_cast<int>(std::ceil(3 * sigma));
  const Eigen::ArrayXf z = Eigen::ArrayXf::LinSpaced(2 * radius + 1, static_cast<float>(-radius),
                                                     static_cast<float>(radius)) /
                           sigma;
  const Eigen::ArrayXf gaussian = (-z.square() / 2).exp();
  Matrix taps(3, z.size());
  taps.row(0) = gaussian;
  taps.row(1) = z * gaussian;
  taps.row(2) = (z.square() - (z.square() * gaussian).sum() / gaussian.sum()) * gaussian;
  for (auto row : taps.rowwise()) row /= row.cwiseAbs().sum();
  return taps;
}

// Basis responses x filters.
Matrix steering() {
  Matrix mix = Matrix::Zero(kBasisSize * kSigmas.size(), kTextonFilters);
  Index filter = 0;
  for (Index scale = 0; scale < mix.rows(); scale += kBasisSize) {
    for (int direction = 0; direction < kDirections; ++direction, filter += 2) {
      const float angle = std::numbers::pi_v<float> * static_cast<float>(direction) / kDirections;
      const float c = std::cos(angle);
      const float s = std::sin(angle);
      mix(scale + kX, filter) = c;
      mix(scale + kY, filter) = s;
      mix(scale + kXX, filter + 1) = c * c;
      mix(scale + kXY, filter + 1) = 2 * c * s;
      mix(scale + kYY, filter + 1) = s * s;
    }
    mix(scale + kXX, filter) = mix(scale + kYY, filter) = 1;
    ++filter;
  }
  // Weak, or it would outweigh the texture.
  mix(kSmooth, filter) = 0.05F;
  return mix;
}

}  // namespace

ByteMatrix texton_responses(const cv::Mat& grey) {
  static const std::array taps{derivative_taps(kSigmas[0]), derivative_taps(kSigmas[1]),
                               derivative_taps(kSigmas[2])};
  static const Matrix mix = steering();
  cv::Mat padded;
  cv::copyMakeBorder(grey, padded, kFilterReach, kFilterReach, kFilterReach, kFilterReach,
                     cv::BORDER_REFLECT_101);
  const Eigen::Map<const Matrix> pixels(padded.ptr<float>(), padded.rows, padded.cols);
  const Index rows = (grey.rows + kTextonStep - 1) / kTextonStep;
  const Index columns = (grey.cols + kTextonStep - 1) / kTextonStep;
  const auto window = [](const auto& lines, Index position, const Matrix& kernel) {
    return lines.middleRows(kFilterReach + position * kTextonStep - kernel.cols() / 2,
                            kernel.cols());
  };

  // Filtered along y and transposed: [scale][order in y] is x by y.
  std::array<std::array<Matrix, 3>, kSigmas.size()> halfway;
  Matrix part;
  Matrix filtered(rows, 3 * pixels.cols());
  for (size_t scale = 0; scale < taps.size(); ++scale) {
    for (Index row = 0; row < rows; ++row) {
      multiply(taps[scale], window(pixels, row, taps[scale]), part);
      std::ranges::copy(cells(part), filtered.row(row).data());
    }
    for (Index order = 0; order < 3; ++order) {
      halfway[scale][order] = filtered.middleCols(order * pixels.cols(), pixels.cols()).transpose();
    }
  }

  ByteMatrix quantised(rows * columns, kTextonFilters);
  Matrix basis(mix.rows(), rows);
  Matrix responses;
  for (Index column = 0; column < columns; ++column) {
    for (size_t scale = 0; scale < taps.size(); ++scale) {
      for (Index order = 0; order < 3; ++order) {
        multiply(taps[scale].topRows(3 - order), window(halfway[scale][order], column, taps[scale]),
                 part);
        basis.middleRows(static_cast<Index>(scale) * kBasisSize + kFirstOfOrderInY[order],
                         part.rows()) = part;
      }
    }
    // Filters x pixels here, so that the lengths come as one row.
    multiply_transposed(mix, basis, responses);
    multiply(Matrix::Ones(1, kTextonFilters), responses.cwiseAbs2(), part);
    constexpr float kWeberContrast = 0.03F;
    part = part.cwiseSqrt().array() + 1e-6F;
    Row gains = part.array() / kWeberContrast + 1;
    kernels::log_in_place(cells(gains));
    basis.array().rowwise() *= gains.array() / part.row(0).array();
    multiply_transposed(basis, mix, responses);
    auto bytes = quantised.middleRows(column * rows, rows);
    kernels::quantise(cells(responses), 48, 64, cells(bytes));
  }
  return quantised;
}

}  // namespace scene
