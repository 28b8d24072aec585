#include "core/features/groups/warp.h"

#include <Eigen/Cholesky>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace scene::groups {
namespace {

// From the pixels of a picture, whose middles are whole numbers, to fractions of it.
Warp to_fractions(cv::Size size) {
  return Warp(Eigen::Scaling(1.0F / size.width, 1.0F / size.height)) *
         Eigen::Translation2f(0.5F, 0.5F);
}

Warp between_pixels(cv::Size first, const Warp& warp, cv::Size second) {
  return to_fractions(second).inverse() * warp * to_fractions(first);
}

// One in the plain parts that reach the corners, and for some pixels around them.
Grey plain_corners(const Grey& picture, int margin) {
  constexpr double kNoise = 12;
  Mask flooded(picture.size() + cv::Size(2, 2), 0);
  const cv::Point last(picture.cols - 1, picture.rows - 1);
  const std::array<cv::Point, 4> corners{{{0, 0}, {last.x, 0}, {0, last.y}, last}};
  for (const cv::Point corner : corners) {
    const auto is_alike = [&](cv::Point other) {
      return std::abs(picture(other) - picture(corner)) < 3;
    };
    // They are mostly black, and otherwise all of one colour.
    if (std::ranges::count_if(corners, is_alike) < 3 && picture(corner) > 60) continue;
    cv::floodFill(picture, flooded, corner, 0, nullptr, kNoise, kNoise,
                  4 | cv::FLOODFILL_FIXED_RANGE | cv::FLOODFILL_MASK_ONLY);
  }
  Mask wider;
  cv::dilate(flooded(cv::Rect({1, 1}, picture.size())).clone(), wider, cv::Mat(), {-1, -1}, margin);
  return wider;
}

}  // namespace

bool is_tilted(const Warp& warp) {
  const double slant = std::atan2(warp(1, 0), warp(0, 0));
  return std::abs(std::remainder(slant, std::numbers::pi / 2)) > 0.02;
}

float share_inside(const Warp& warp) {
  constexpr int kSide = 20;
  const Warp from_cell = warp * to_fractions({kSide, kSide});
  int inside = 0;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const Eigen::Array2f place = from_cell * Eigen::Vector2f(x, y);
      inside += (place >= 0 && place <= 1).all() ? 1 : 0;
    }
  }
  return static_cast<float>(inside) / (kSide * kSide);
}

Grey laid_over(const Grey& second, const Warp& warp, cv::Size frame) {
  const Eigen::Matrix<float, 2, 3, Eigen::RowMajor> rows =
      between_pixels(frame, warp, second.size()).matrix();
  Grey laid;
  cv::warpAffine(second, laid, cv::Matx23f(rows.data()), frame,
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  return laid;
}

Mask shared_part(const Grey& first, const Grey& second, const Warp& warp, int margin) {
  // Such corners run out along the edges, too thinly to be found.
  if (is_tilted(warp)) margin += margin;
  const Warp pixels = between_pixels(first.size(), warp, second.size());
  const auto least = static_cast<float>(margin) - 0.5F;
  const Eigen::Array2f most = Eigen::Array2f(second.cols - 1, second.rows - 1) - least;
  Mask part(first.size(), 0);
  for (int y = margin; y < first.rows - margin && 2 * margin < first.cols; ++y) {
    const auto is_inside = [&](int x) {
      const Eigen::Array2f place = pixels * Eigen::Vector2f(x, y);
      return (place >= least && place <= most).all();
    };
    int left = margin;
    int right = first.cols - margin;
    while (left < right && !is_inside(left)) ++left;
    while (left < right && !is_inside(right - 1)) --right;
    std::fill(part[y] + left, part[y] + right, 255);
  }
  if (!is_tilted(warp)) return part;

  return part & (plain_corners(first, margin) +
                     laid_over(plain_corners(second, margin), warp, first.size()) ==
                 0);
}

Tones Tones::between(const Grey& from, const Grey& to, const Mask& part) {
  std::array<cv::Scalar, 2> means;
  std::array<cv::Scalar, 2> spreads;
  cv::meanStdDev(from, means[0], spreads[0], part);
  cv::meanStdDev(to, means[1], spreads[1], part);
  const double gain = (spreads[1][0] + 0.1) / (spreads[0][0] + 0.1);
  return {gain, means[1][0] - gain * means[0][0]};
}

Warp refine(const Grey& first, const Grey& second, Warp warp, int steps) {
  // In grey levels. A larger difference is a change in the picture, and counts for less.
  constexpr float kNoise = 10;
  const int stride = std::max(2, static_cast<int>(std::sqrt(first.total())) / 100);
  const Warp place_of = to_fractions(first.size());
  const Mask part = shared_part(first, second, warp, 2);
  Tones tones;
  for (int step = 0; step < steps; ++step) {
    Grey other = laid_over(second, warp, first.size());
    if (step == 0) tones = Tones::between(other, first, part);
    other = tones.apply(other);
    // The six numbers of a small warp, and a change of brightness and of contrast.
    using Terms = Eigen::Vector<float, 8>;
    Eigen::Matrix<float, 8, 8> normal = Eigen::Matrix<float, 8, 8>::Identity();
    Terms sums = Terms::Zero();
    const auto both = [&](int y, int x) { return first(y, x) + other(y, x); };
    for (int y = 1; y + 1 < first.rows; y += stride) {
      for (int x = 1; x + 1 < first.cols; x += stride) {
        if (part(y, x) == 0) continue;
        const float across = (both(y, x + 1) - both(y, x - 1)) * first.cols / 4;
        const float down = (both(y + 1, x) - both(y - 1, x)) * first.rows / 4;
        const Eigen::Array2f place = (place_of * Eigen::Vector2f(x, y)).array() - 0.5F;
        const Terms terms{across * place.x(),
                          across * place.y(),
                          across,
                          down * place.x(),
                          down * place.y(),
                          down,
                          100,
                          other(y, x) - 128};
        const float difference = first(y, x) - other(y, x);
        const Terms weighted = terms / (1 + difference * difference / (kNoise * kNoise));
        normal.noalias() += weighted * terms.transpose();
        sums += weighted * difference;
      }
    }
    // Damped, so that stripes do not slide along themselves.
    normal.diagonal().head<6>().array() += 1e-4F * normal.diagonal().head<6>().maxCoeff();
    const Terms change = normal.ldlt().solve(sums);
    if (!(change.head<6>().array().abs() < 0.5F).all()) break;
    Warp small = Warp::Identity();
    small.matrix() += change.head<6>().reshaped<Eigen::RowMajor>(2, 3);
    warp = warp * Eigen::Translation2f(0.5F, 0.5F) * small * Eigen::Translation2f(-0.5F, -0.5F);
    if (change.head<6>().cwiseAbs().maxCoeff() * first.cols < 0.1F) break;
  }
  return warp;
}

Grey excess_difference(const Grey& first, const Grey& second, float share_of_edge) {
  std::array<cv::Mat, 2> edges;
  cv::morphologyEx(first, edges[0], cv::MORPH_GRADIENT, cv::Mat());
  cv::morphologyEx(second, edges[1], cv::MORPH_GRADIENT, cv::Mat());
  Grey excess(first.size());
  const auto values = [](const cv::Mat& picture) {
    return Eigen::Map<Eigen::ArrayXf>(reinterpret_cast<float*>(picture.data),
                                      picture.size().area());
  };
  values(excess) = ((values(first) - values(second)).abs() -
                    share_of_edge * values(edges[0]).max(values(edges[1])))
                       .max(0);
  return excess;
}

Grey blurred(const Grey& picture, double sigma) {
  Grey smooth;
  const int side = 2 * cvCeil(2.5 * sigma) + 1;
  cv::GaussianBlur(picture, smooth, {side, side}, sigma, sigma, cv::BORDER_REPLICATE);
  return smooth;
}

}  // namespace scene::groups
