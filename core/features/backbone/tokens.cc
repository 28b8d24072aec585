#include "core/features/backbone/tokens.h"

#include <opencv2/imgproc.hpp>

#include "core/imaging/picture.h"
#include "core/kernels/products.h"

namespace scene::backbone {
namespace {

// Attention takes time with the square of the patches, and DINOv2 was trained on up to 37 x 37.
constexpr int kMostPatches = 37 * 37;
// A tile's own side, and the patches around it that it sees too.
constexpr int kTileSide = 28;
constexpr int kTileMargin = 2;
// Of the view from which a tiled picture gets its class token.
constexpr int kOverviewSide = 16;

// The weights with which `to` values are interpolated bicubically from `from`.
Matrix interpolation(int to, int from) {
  Matrix weights(to, from);
  cv::Mat view(to, from, CV_32F, weights.data());
  cv::resize(cv::Mat::eye(from, from, CV_32F), view, view.size(), 0, 0, cv::INTER_CUBIC);
  return weights;
}

// The class token, and then the patches'. The picture is a whole number of patches.
Matrix tokens_of_view(const Transformer& network, const cv::Mat& rgb, Job& job) {
  const int patch = network.patch;
  const auto [across, down] = rgb.size() / patch;
  const Index width = network.width();
  const auto side = static_cast<int>(std::lround(std::sqrt(network.positions.rows())));
  const Matrix by_row =
      product(interpolation(down, side),
              Eigen::Map<const Matrix>(network.positions.data(), side, side * width));
  const Matrix along_row = interpolation(across, side);
  Matrix pixels(across * down, network.patch_weights.rows());
  for (int y = 0; y < rgb.rows; ++y) {
    for (int x = 0; x < across; ++x)
      std::copy_n(rgb.ptr(y, x * patch), 3 * patch,
                  &pixels(y / patch * across + x, y % patch * 3 * patch));
  }
  Matrix tokens = stacked<Matrix>({network.class_token, product(pixels, network.patch_weights)});
  for (int y = 0; y < down; ++y) {
    tokens.middleRows(1 + y * across, across) +=
        product(along_row, Eigen::Map<const Matrix>(by_row.row(y).data(), side, width));
  }
  return network.run(tokens, job);
}

std::vector<cv::Rect> tiles_of(cv::Size grid) {
  if (grid.area() <= kMostPatches) return {{{}, grid}};
  const cv::Size count((grid.width + kTileSide - 1) / kTileSide,
                       (grid.height + kTileSide - 1) / kTileSide);
  const auto corner = [&](int x, int y) {
    return cv::Point(x * grid.width / count.width, y * grid.height / count.height);
  };
  std::vector<cv::Rect> tiles;
  for (int y = 0; y < count.height; ++y) {
    for (int x = 0; x < count.width; ++x) tiles.emplace_back(corner(x, y), corner(x + 1, y + 1));
  }
  return tiles;
}

}  // namespace

cv::Size grid_for(cv::Size picture, int resolution, int patch) {
  const double side = std::max(1.0, static_cast<double>(resolution) / patch);
  // Beyond this, one side would have less than a patch.
  const double stretch = std::clamp(std::sqrt(picture.aspectRatio()), 1 / side, side);
  return {cvRound(side * stretch), cvRound(side / stretch)};
}

Tokens see(const Transformer& network, const cv::Mat& rgb, cv::Size grid, Job& job) {
  const int patch = network.patch;
  const Index length = Transformer::kDepths * network.width();
  const cv::Mat scaled = scaled_to(rgb, grid * patch);
  const std::vector<cv::Rect> tiles = tiles_of(grid);
  Tokens tokens{rgb.size(), grid, Matrix::Zero(2, length), Matrix(grid.area(), length)};
  for (const cv::Rect& tile : tiles) {
    const cv::Point margin(kTileMargin, kTileMargin);
    const cv::Rect view = cv::Rect(tile.tl() - margin, tile.br() + margin) & cv::Rect({}, grid);
    const Matrix found =
        tokens_of_view(network, scaled({view.tl() * patch, view.size() * patch}), job);
    for (int y = tile.y; y < tile.br().y; ++y) {
      tokens.patches.middleRows(y * grid.width + tile.x, tile.width) =
          found.middleRows(1 + (y - view.y) * view.width + tile.x - view.x, tile.width);
    }
    tokens.whole.row(0) = found.row(0);
  }
  if (tiles.size() > 1) {
    const cv::Size overview = grid_for(rgb.size(), kOverviewSide * patch, patch);
    tokens.whole.row(0) = tokens_of_view(network, scaled_to(scaled, overview * patch), job).row(0);
  }
  tokens.whole.row(1) = product(Matrix::Ones(1, grid.area()), tokens.patches) / grid.area();
  return tokens;
}

}  // namespace scene::backbone
