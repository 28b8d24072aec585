#include "core/topics/mixture_index.h"

namespace scene {
namespace {

constexpr float kScale = kernels::kMaxCoordinate;

}  // namespace

ByteMatrix MixtureIndex::points_of(const Matrix& mixtures) {
  return search_points(mixtures.cwiseSqrt(), kScale, 0);
}

std::vector<std::vector<MixtureIndex::Found>> MixtureIndex::nearest(
    std::span<const uint8_t> queries, size_t count) const {
  std::vector<std::vector<Found>> all;
  for (const auto& neighbors : points.index.neighbors(queries, count)) {
    std::vector<Found>& found = all.emplace_back();
    for (const auto [squared_distance, index] : neighbors)
      found.push_back({static_cast<size_t>(index),
                       std::max(0.0, 1 - squared_distance / (2.0 * kScale * kScale))});
  }
  return all;
}

}  // namespace scene
