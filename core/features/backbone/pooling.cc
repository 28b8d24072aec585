#include "core/features/backbone/pooling.h"

#include <opencv2/imgproc.hpp>

#include "core/base/hash.h"
#include "core/corpus/frame.h"
#include "core/imaging/outline.h"
#include "core/imaging/picture.h"
#include "core/kernels/elementwise.h"

namespace scene::backbone {
namespace {

// The patches that a box touches, and those within half a patch of it.
cv::Rect reach_of(const Box& box, cv::Size grid) {
  return pixel_window(box.grown(0.99 / grid.width, 0.99 / grid.height), grid);
}

// For each patch of the window, the share that the outline covers. Empty without an outline.
cv::Mat_<float> coverage(const SceneContent::OfRegion& region, cv::Size2d frame, cv::Size grid,
                         cv::Rect window) {
  constexpr int kFiner = 4;
  cv::Mat_<float> shares;
  const cv::Mat inside = rasterise(region.polygon, region.mask, frame, grid * kFiner,
                                   {window.tl() * kFiner, window.size() * kFiner});
  if (inside.empty()) return shares;
  cv::Mat(inside != 0).convertTo(shares, CV_32F, 1.0 / 255);
  cv::resize(shares, shares, window.size(), 0, 0, cv::INTER_AREA);
  return shares;
}

}  // namespace

Row bell(int first, int count, double centre, double side) {
  constexpr double kSpreadOfSide = 0.3;
  // So that a box smaller than a patch is interpolated between the nearest.
  constexpr double kLeastSpread = 0.35;
  const auto spread = static_cast<float>(std::hypot(kSpreadOfSide * side, kLeastSpread));
  const auto start = static_cast<float>(first + 0.5 - centre);
  return ((Row::LinSpaced(count, start, start + count - 1) / spread).array().square() / -2).exp();
}

Matrix pool_regions(const Tokens& tokens, std::span<const Box> boxes, const SceneContent& content,
                    cv::Size2d frame, Job& job) {
  constexpr float kOutsideOutline = 0.05F;
  const cv::Size grid = tokens.grid;

  Matrix pooled = Matrix::Zero(std::ssize(boxes), tokens.patches.cols());
  for (Index region = 0; region < pooled.rows(); ++region) {
    const Box box = boxes[region].scaled(grid.width, grid.height);
    const cv::Rect window = reach_of(boxes[region], grid);
    const cv::Mat_<float> shares = coverage(content.regions[region], frame, grid, window);
    const Row across = bell(window.x, window.width, box.centre_x(), box.w);
    const Row down = bell(window.y, window.height, box.centre_y(), box.h);
    float sum = 0;
    for (int y = 0; y < window.height; ++y) {
      for (int x = 0; x < window.width; ++x) {
        float weight = down(y) * across(x);
        if (!shares.empty()) weight *= kOutsideOutline + shares(y, x);

        kernels::add_scaled(weight,
                            row_cells(tokens.patches, (window.y + y) * grid.width + window.x + x),
                            row_cells(pooled, region));
        sum += weight;
      }
    }
    pooled.row(region) /= sum;
    job.checkpoint();
  }
  return pooled;
}

Row pool_evenly(const Tokens& tokens, const Box& box) {
  const cv::Rect window = pixel_window(box, tokens.grid);
  Row mean = Row::Zero(tokens.patches.cols() / Transformer::kDepths);
  for (int y = window.y; y < window.br().y; ++y) {
    for (int x = window.x; x < window.br().x; ++x) {
      kernels::add_scaled(1.0F / static_cast<float>(window.area()),
                          row_cells(tokens.patches, y * tokens.grid.width + x).last(mean.size()),
                          cells(mean));
    }
  }
  return mean;
}

Row looks_of(const Row& tokens) {
  return tokens.tail(tokens.size() / Transformer::kDepths).normalized();
}

Viewer viewer_of(const Embedder& embedder) {
  const auto view = [embedder](const Scene& scene, const SceneContent& content, Job& job) -> Looks {
    if (content.pixels.empty()) return {};
    const Tokens tokens = embedder.tokens_of(content, job, !scene.regions.empty());
    Looks looks{looks_of(tokens.whole.row(0)), {}};
    if (scene.regions.empty()) return looks;
    const cv::Size2d frame = frame_of(scene, tokens.picture);
    const Matrix pooled = pool_regions(tokens, unit_boxes(scene, frame), content, frame, job);
    looks.regions.resize(pooled.rows(), looks.picture.size());
    for (Index region = 0; region < pooled.rows(); ++region)
      looks.regions.row(region) = looks_of(pooled.row(region));
    return looks;
  };
  return {view, hash_of(embedder.network.identity, embedder.resolution)};
}

}  // namespace scene::backbone
