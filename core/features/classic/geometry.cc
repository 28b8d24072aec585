#include "core/features/classic/geometry.h"

#include <cmath>

namespace scene {
namespace {

// Appends tent-shaped bins, evenly spaced from `low` to `high`.
void add_bins(double value, double low, double high, int bins, std::vector<double>& out) {
  const double position = std::clamp((value - low) / (high - low), 0.0, 1.0) * (bins - 1);
  for (int bin = 0; bin < bins; ++bin)
    out.push_back(3 * std::max(0.0, 1 - std::abs(position - bin)));
}

// A row a box, from the values that `describe` gives for its index.
template <class Describe>
Matrix rows_of(std::span<const Box> boxes, Index length, const Describe& describe) {
  Matrix rows(boxes.size(), length);
  for (Index i = 0; i < rows.rows(); ++i) {
    const std::vector<double> values = describe(boxes[i]);
    rows.row(i) = Eigen::Map<const Eigen::RowVectorXd>(values.data(), length).cast<float>();
  }
  return rows;
}

}  // namespace

float relative_size(const Box& box) {
  return static_cast<float>(std::max(-1.5, 1 + std::log(box.area()) / 4));
}

Matrix geometry_features(std::span<const Box> boxes) {
  return rows_of(boxes, kGeometryLength, [](const Box& box) {
    return std::vector{3 * box.centre_x(), 3 * box.centre_y(), std::log(box.w), std::log(box.h),
                       std::log(box.w / box.h)};
  });
}

Matrix expanded_geometry(std::span<const Box> boxes) {
  return rows_of(boxes, kExpandedGeometryLength, [](const Box& box) {
    const double aspect = std::log(box.w / box.h);
    std::vector values{8 * box.centre_y() - 4, 2 * std::log(box.w) + 4, 2 * std::log(box.h) + 4,
                       3 * aspect};
    add_bins(box.centre_x(), 0, 1, 6, values);
    add_bins(box.centre_y(), 0, 1, 8, values);
    add_bins(box.y, 0, 1, 6, values);
    add_bins(box.bottom(), 0, 1, 6, values);
    add_bins(std::log(box.w), -5, 0, 10, values);
    add_bins(std::log(box.h), -5, 0, 10, values);
    add_bins(std::log(box.area()), -10, 0, 10, values);
    add_bins(aspect, -2.2, 2.2, 12, values);
    for (const double gap : {box.x, box.y, 1 - box.right(), 1 - box.bottom()}) {
      values.push_back(2 * std::max(0.0, 1 - gap / 0.02));
    }
    return values;
  });
}

Matrix layout_features(std::span<const Box> boxes) {
  return rows_of(boxes, kLayoutLength, [&](const Box& box) {
    double larger = 0;
    double alike = 0;
    double held = 0;
    double best_iou = 0;
    double largest = box.area();
    // The tightest box around this one: a tie's wearer, a fork's table.
    const Box* holder = nullptr;
    double covered = 0;
    for (const Box& other : boxes) {
      if (&other == &box) continue;
      const double shared = overlap(box, other);
      larger += other.area() > box.area() ? 1 : 0;
      alike +=
          std::max(box.w / other.w, other.w / box.w) * std::max(box.h / other.h, other.h / box.h) <
                  2
              ? 1
              : 0;
      largest = std::max(largest, other.area());
      if (shared == 0) continue;
      best_iou = std::max(best_iou, intersection_over_union(box, other));
      held += other.area() < box.area() ? shared / other.area() : 0;
      const double fit = shared / box.area() * std::pow(other.area(), -0.1);
      if (other.area() > box.area() && fit > covered) {
        covered = fit;
        holder = &other;
      }
    }
    std::vector values{std::log(static_cast<double>(boxes.size())),
                       boxes.size() == 1 ? 2.0 : 0.0,
                       std::log1p(larger),
                       larger == 0 ? 2.0 : 0.0,
                       2 * std::log1p(alike),
                       2 * std::log1p(held),
                       4 * best_iou,
                       std::log(largest / box.area()) / 2};
    if (holder != nullptr) {
      const auto bounded = [](double value) { return 4 * std::clamp(value, -1.0, 1.0); };
      values.insert(
          values.end(),
          {2.0, 3 * overlap(box, *holder) / box.area(),
           bounded(std::abs(box.centre_x() - holder->centre_x()) / holder->w),
           bounded((box.centre_y() - holder->centre_y()) / holder->h),
           bounded((box.bottom() - holder->bottom()) / holder->h), std::log(holder->w / box.w),
           std::log(holder->h / box.h), 2 * std::log(holder->w / holder->h)});
    }
    values.resize(kLayoutLength);
    return values;
  });
}

}  // namespace scene
