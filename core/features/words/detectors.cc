#include "core/features/words/detectors.h"

#include <Eigen/LU>
#include <functional>
#include <optional>

namespace scene::words {
namespace {

using Octave = ScaleSpace::Octave;
using kernels::Peak;
using kernels::Plane;
using kernels::plane_of;

// The difference of Gaussians, which is in proportion to the Laplacian with its scale removed.
float laplacian(const Octave& octave, int level, int x, int y) {
  return octave[level + 1](y, x) - octave[level](y, x);
}

using Response = std::function<void(const Octave&, int level, Matrix& response)>;
using Test = std::function<bool(const Octave&, int level, const Matrix& response, Peak)>;

// A circle for each peak of the response at which the Laplacian peaks over scale, and that passes.
std::vector<Keypoint> find_circles(const ScaleSpace& space, const Response& respond,
                                   float threshold, const Test& passes) {
  constexpr int kBorder = 4;
  // At a corner the peak over scale is flat, and a strict test would be left to noise.
  constexpr float kSlack = 1.03F;
  std::vector<Keypoint> circles;
  Matrix response;
  float spacing = 1;
  for (const Octave& octave : space.octaves()) {
    for (int level = 1; level <= ScaleSpace::kSteps; ++level) {
      respond(octave, level, response);
      for (const auto [x, y] : kernels::find_peaks(response, threshold)) {
        if (std::min<Index>({x, y, response.cols() - 1 - x, response.rows() - 1 - y}) < kBorder)
          continue;
        const float finer = std::abs(laplacian(octave, level - 1, x, y));
        const float own = std::abs(laplacian(octave, level, x, y));
        const float coarser = std::abs(laplacian(octave, level + 1, x, y));
        if (own * kSlack < std::max(finer, coarser) || !passes(octave, level, response, {x, y}))
          continue;
        const Eigen::Vector2f centre(
            x + turning_point(response(y, x - 1), response(y, x), response(y, x + 1)),
            y + turning_point(response(y - 1, x), response(y, x), response(y + 1, x)));
        const float sigma = ScaleSpace::sigma_of(level + turning_point(finer, own, coarser));
        circles.push_back({centre * spacing, Eigen::Matrix2f::Identity() * sigma * spacing});
      }
    }
    spacing *= 2;
  }
  return circles;
}

bool is_blob(const Octave& octave, int level, const Matrix& response, Peak peak) {
  const auto [x, y] = peak;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      for (const int other : {level - 1, level + 1}) {
        if (std::abs(laplacian(octave, other, x + dx, y + dy)) > std::abs(response(y, x)))
          return false;
      }
    }
  }
  // A place along an edge does not repeat.
  constexpr float kLongest = 10;
  const auto around = response.block<3, 3>(y - 1, x - 1);
  const float xx = around(1, 0) - 2 * around(1, 1) + around(1, 2);
  const float yy = around(0, 1) - 2 * around(1, 1) + around(2, 1);
  const float xy = (around(0, 0) - around(0, 2) - around(2, 0) + around(2, 2)) / 4;
  return (xx + yy) * (xx + yy) * kLongest < (xx * yy - xy * xy) * (kLongest + 1) * (kLongest + 1);
}

// Twice the gradients, of all but the outermost pixels.
auto slopes_across(const Plane& picture) {
  const Index rows = picture.rows() - 2;
  const Index columns = picture.cols() - 2;
  return picture.block(1, 2, rows, columns).array() - picture.block(1, 0, rows, columns).array();
}

auto slopes_down(const Plane& picture) {
  const Index rows = picture.rows() - 2;
  const Index columns = picture.cols() - 2;
  return picture.block(2, 1, rows, columns).array() - picture.block(0, 1, rows, columns).array();
}

class HarrisResponse {
 public:
  void operator()(const Octave& octave, int level, Matrix& response) {
    const Plane& picture = octave[level];
    const float sigma = ScaleSpace::sigma_of(static_cast<float>(level));
    const auto smooth = [&](const auto& products, Matrix& moment) {
      products_ = products;
      moment.resizeLike(products_);
      kernels::blur(plane_of(products_), 1.4F * sigma, plane_of(moment));
    };
    smooth(slopes_across(picture).square(), xx_);
    smooth(slopes_down(picture).square(), yy_);
    smooth(slopes_across(picture) * slopes_down(picture), xy_);
    const auto xx = xx_.array();
    const auto yy = yy_.array();
    response.setZero(picture.rows(), picture.cols());
    response.block(1, 1, xx.rows(), xx.cols()) =
        (xx * yy - xy_.array().square() - 0.05F * (xx + yy).square()).max(0) *
        std::pow(sigma / 2, 4.0F);
  }

 private:
  Matrix products_;
  Matrix xx_;
  Matrix yy_;
  Matrix xy_;
};

// The second moments of the gradients around a keypoint, in its own frame.
class SecondMoments {
 public:
  explicit SecondMoments(const ScaleSpace& space) : space_(space) {
    const Row away = Row::LinSpaced(kSide - 2, -kReach, kReach) / kWindow;
    const Row weights = (away.array().square() / -2).exp();
    window_ = weights.transpose() * weights;
  }

  Eigen::Matrix2f around(const Keypoint& keypoint) {
    // Most of the blur comes after the warp, where a circle means the keypoint's ellipse.
    space_.sample(keypoint, kStep, 0.5F, patch_);
    const Plane blurred = plane_of(blurred_);
    kernels::blur(plane_of(patch_), 0.7F, blurred);
    const auto dx = slopes_across(blurred);
    const auto dy = slopes_down(blurred);
    const float xy = (window_.array() * dx * dy).sum();
    return Eigen::Matrix2f{{(window_.array() * dx * dx).sum(), xy},
                           {xy, (window_.array() * dy * dy).sum()}};
  }

 private:
  static constexpr Index kSide = 21;
  // In sigmas of the keypoint.
  static constexpr float kStep = 0.75F;
  static constexpr float kReach = kStep * (kSide - 3) / 2;
  static constexpr float kWindow = 3;

  const ScaleSpace& space_;
  Matrix window_;
  Matrix patch_{kSide, kSide};
  Matrix blurred_{kSide, kSide};
};

// The ratio of a symmetric matrix's eigenvalues.
float eigenvalue_ratio(const Eigen::Matrix2f& matrix) {
  const float mean = matrix.trace() / 2;
  const float spread = std::hypot((matrix(0, 0) - matrix(1, 1)) / 2, matrix(0, 1));
  return mean > spread ? (mean + spread) / (mean - spread) : std::numeric_limits<float>::infinity();
}

// Baumberg's iteration. Nothing for a keypoint that it stretches along an edge.
std::optional<Keypoint> adapt(Keypoint keypoint, SecondMoments& moments) {
  constexpr int kIterations = 8;
  constexpr float kSettled = 1.15F;
  constexpr float kLongest = 6;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    Eigen::Matrix2f second = moments.around(keypoint);
    const float ratio = eigenvalue_ratio(second);
    if (ratio < kSettled) break;
    if (ratio > kLongest * kLongest * kLongest) return std::nullopt;
    second /= second.trace();
    second /= std::sqrt(second.determinant());
    const Eigen::Matrix2f ellipse = keypoint.shape * second.inverse() * keypoint.shape.transpose();
    if (eigenvalue_ratio(ellipse) > kLongest * kLongest) return std::nullopt;
    // Cholesky's factor, which keeps the vertical.
    const float across = std::sqrt(ellipse(0, 0));
    keypoint.shape << across, 0, ellipse(0, 1) / across, std::sqrt(ellipse.determinant()) / across;
  }
  return keypoint;
}

}  // namespace

std::vector<Keypoint> sift_keypoints(const ScaleSpace& space) {
  // A quarter of the usual threshold. Faint keypoints repeat less, but tell much about a scene.
  constexpr float kContrast = 0.01F / ScaleSpace::kSteps;
  const auto difference = [](const Octave& octave, int level, Matrix& response) {
    response = octave[level + 1] - octave[level];
  };
  return find_circles(space, difference, kContrast, is_blob);
}

std::vector<Keypoint> harris_affine_keypoints(const ScaleSpace& space) {
  constexpr float kCornerness = 2e-9F;
  SecondMoments moments(space);
  std::vector<Keypoint> ellipses;
  for (const Keypoint& circle :
       find_circles(space, HarrisResponse(), kCornerness, [](auto&&...) { return true; })) {
    if (const auto ellipse = adapt(circle, moments)) ellipses.push_back(*ellipse);
  }
  return ellipses;
}

}  // namespace scene::words
