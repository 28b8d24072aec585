#include "core/vsim/gallery.h"

#include "core/base/archive.h"

namespace scene::vsim {
namespace {

constexpr float kScale = kernels::kMaxCoordinate;

ByteMatrix points_of(const Matrix& mixtures) {
  return search_points(mixtures.cwiseSqrt(), kScale, 0);
}

}  // namespace

Gallery Gallery::of(std::vector<std::string> images, const Matrix& mixtures) {
  return {std::move(images), PointSet::of(points_of(mixtures))};
}

std::vector<Gallery::Found> Gallery::nearest(const Row& mixture, size_t count) const {
  const ByteMatrix query = points_of(mixture);
  const auto neighbors = points.index.neighbors(cells(query), count);
  std::vector<Found> found;
  for (const auto [squared_distance, index] : neighbors.front()) {
    found.push_back(
        {&images[index], std::max(0.0, 1 - squared_distance / (2.0 * kScale * kScale))});
  }
  return found;
}

void Gallery::restore() const {
  require_intact(points.index.size() == images.size(), "the training images");
}

}  // namespace scene::vsim
