#include "core/models/regions/relations.h"

#include <algorithm>
#include <cmath>

#include "core/features/classic/geometry.h"
#include "core/kernels/elementwise.h"

namespace scene::vsim {
namespace {

// Keeps the work for a region constant in a scene of hundreds.
constexpr size_t kMaxFellows = 48;
constexpr Index kPairGeometryLength = 18;

std::vector<Index> nearest_regions(const std::vector<Box>& boxes, Index region) {
  std::vector<std::pair<double, Index>> others;
  const Box& box = boxes[region];
  for (Index other = 0; other < std::ssize(boxes); ++other) {
    const double dx = boxes[other].centre_x() - box.centre_x();
    const double dy = boxes[other].centre_y() - box.centre_y();
    if (other != region) others.emplace_back(dx * dx + dy * dy, other);
  }
  const auto end = others.begin() + static_cast<Index>(std::min(others.size(), kMaxFellows));
  std::ranges::partial_sort(others, end);
  std::vector<Index> nearest;
  for (auto other = others.begin(); other != end; ++other) nearest.push_back(other->second);
  return nearest;
}

bool describes_look(const std::string& space) {
  return space != spaces::kGeometry && space != spaces::kImage;
}

// Writes a cosine and a distance for each space of looks, and returns the mean cosine.
float compare_looks(const SceneFeatures& features, Index a, Index b, float* out) {
  float sum = 0;
  float compared = 0;
  for (const auto& [name, values] : features.spaces) {
    if (!describes_look(name)) continue;
    if (values.present[a] && values.present[b]) {
      const auto x = row_cells(values.rows, a);
      const auto y = row_cells(values.rows, b);
      const float xx = kernels::dot(x, x) + 1e-6F;
      const float yy = kernels::dot(y, y) + 1e-6F;
      const float xy = kernels::dot(x, y);
      const float cosine = xy / std::sqrt(xx * yy);
      out[0] = 3 * cosine;
      out[1] = 2 * std::sqrt(std::max(0.0F, xx + yy - 2 * xy) / static_cast<float>(x.size())) - 2;
      sum += cosine;
      ++compared;
    }
    out += 2;
  }
  return compared > 0 ? sum / compared : 0;
}

}  // namespace

Fellows fellows_of(const SceneFeatures& features, Index region) {
  Fellows fellows{.regions = nearest_regions(features.boxes, region), .weights = {}, .pairs = {}};
  const Index count = std::ssize(fellows.regions);
  const Index looks = std::ranges::count_if(
      features.spaces, [](const auto& entry) { return describes_look(entry.first); });
  fellows.weights.resize(kRelationCount, count);
  fellows.pairs.setZero(count, kPairGeometryLength + 2 * looks);
  const Box& a = features.boxes[region];
  for (Index k = 0; k < count; ++k) {
    const Box& b = features.boxes[fellows.regions[k]];
    const double cosine = compare_looks(features, region, fellows.regions[k],
                                        fellows.pairs.row(k).data() + kPairGeometryLength);
    const double dx = std::abs(b.centre_x() - a.centre_x());
    const double dy = b.centre_y() - a.centre_y();
    const double apart_x = std::max(0.0, dx - (a.w + b.w) / 2);
    const double apart_y = std::max(0.0, std::abs(dy) - (a.h + b.h) / 2);
    const double scale = std::sqrt(std::min(a.area(), b.area()));
    const double gap = std::sqrt(apart_x * apart_x + apart_y * apart_y) / scale;
    const double wider = std::log(b.w / a.w);
    const double taller = std::log(b.h / a.h);
    const double inside = overlap(a, b) / a.area();
    const double holds = overlap(a, b) / b.area();
    const double in_line = std::exp(-2 * apart_x / scale - apart_y / scale / 2);
    const double above = std::clamp(0.5 - 2 * dy / (a.h + b.h), 0.0, 1.0);
    fellows.weights.col(k) =
        Eigen::Vector<double, kRelationCount>{
            1.0,
            std::exp(-std::min(gap, 20.0)),
            inside,
            holds,
            std::max(1e-9, in_line) * above,
            std::max(1e-9, in_line) * (1 - above),
            0.0,
            std::exp(-std::min(20.0, wider * wider + taller * taller)),
            std::exp(4 * (cosine - 1))}
            .cast<float>();
    fellows.pairs.row(k).head<kPairGeometryLength>() =
        Eigen::RowVector<double, kPairGeometryLength>{
            2 * std::abs(wider),
            2 * std::abs(taller),
            2 * std::abs(wider - taller),
            std::copysign(2.0, dy) * taller,
            4 * dx,
            6 * std::abs(dy),
            std::log1p(gap),
            std::log1p(std::abs(b.y - a.y) / scale),
            std::log1p(std::abs(b.bottom() - a.bottom()) / scale),
            3 * std::max(inside, holds),
            4 * std::min(inside, holds),
            2.0 * relative_size(a),
            2.0 * relative_size(b),
            std::log(a.w / a.h),
            std::log(b.w / b.h),
            4 * a.centre_y() - 2,
            4 * b.centre_y() - 2,
            std::log(static_cast<double>(count)) - 2}
            .cast<float>();
  }
  return fellows;
}

}  // namespace scene::vsim
