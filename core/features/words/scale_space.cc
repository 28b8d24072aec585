#include "core/features/words/scale_space.h"

namespace scene::words {

ScaleSpace::ScaleSpace(Matrix picture, float blur) : pixels_(kLevels * picture.size() * 4 / 3) {
  constexpr Index kLeastSide = 12;
  const auto rest = [](float wanted, float present) {
    return std::sqrt(wanted * wanted - present * present);
  };
  float* next = pixels_.data();
  for (Index rows = picture.rows(), columns = picture.cols(); std::min(rows, columns) >= kLeastSide;
       rows /= 2, columns /= 2) {
    Octave levels;
    for (int level = 0; level < kLevels; ++level, next += rows * columns)
      levels.emplace_back(next, rows, columns);
    if (octaves_.empty()) {
      kernels::blur(kernels::plane_of(picture), rest(sigma_of(0), blur), levels[0]);
    } else {
      levels[0] = octaves_.back()[kSteps](Eigen::seqN(0, rows, 2), Eigen::seqN(0, columns, 2));
    }
    for (int level = 1; level < kLevels; ++level) {
      const auto number = static_cast<float>(level);
      kernels::blur(levels[level - 1], rest(sigma_of(number), sigma_of(number - 1)), levels[level]);
    }
    octaves_.push_back(std::move(levels));
  }
}

void ScaleSpace::sample(const Keypoint& keypoint, float step, float blur,
                        Eigen::Ref<Matrix> square) const {
  const auto wanted = std::max(
      0, static_cast<int>(std::lround(kSteps * std::log2(blur * keypoint.scale() / sigma_of(0)))));
  const int octave = std::min(wanted / kSteps, static_cast<int>(octaves_.size()) - 1);
  const kernels::Plane& source = octaves_[octave][std::min(wanted - octave * kSteps, kLevels - 1)];
  const float shrink = std::ldexp(1.0F, -octave);
  const Eigen::Matrix2f steps = keypoint.shape * (step * shrink);
  const Index middle = square.rows() / 2;
  const Eigen::Vector2f corner =
      keypoint.centre * shrink - steps.rowwise().sum() * static_cast<float>(middle);
  const auto width = static_cast<int>(source.cols());
  const auto height = static_cast<int>(source.rows());

  // In two loops, so that the compiler can use vectors for the first.
  constexpr int kWidest = 32;
  std::array<int, kWidest> offsets{};
  std::array<float, kWidest> across{};
  std::array<float, kWidest> down{};
  const auto side = static_cast<int>(square.rows());
  for (int row = 0; row < side; ++row) {
    const Eigen::Vector2f start = corner + steps.col(1) * static_cast<float>(row);
    for (int column = 0; column < side; ++column) {
      const auto along = static_cast<float>(column);
      const float x = std::min(std::max(start.x() + along * steps(0, 0), 0.0F), width - 1.0F);
      const float y = std::min(std::max(start.y() + along * steps(1, 0), 0.0F), height - 1.0F);
      const int left = std::min(static_cast<int>(x), width - 2);
      const int top = std::min(static_cast<int>(y), height - 2);
      offsets[column] = top * width + left;
      across[column] = x - static_cast<float>(left);
      down[column] = y - static_cast<float>(top);
    }
    for (int column = 0; column < side; ++column) {
      const float* pixel = source.data() + offsets[column];
      const float upper = pixel[0] + across[column] * (pixel[1] - pixel[0]);
      const float lower = pixel[width] + across[column] * (pixel[width + 1] - pixel[width]);
      square(row, column) = upper + down[column] * (lower - upper);
    }
  }
}

}  // namespace scene::words
