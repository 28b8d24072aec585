#include "core/models/locator/planting.h"

#include <numbers>

namespace scene::locator {
namespace {

constexpr int kAttempts = 20;

double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1.0 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

// The left, top, right and bottom edges go outward by these shares of the sides.
Box pushed(const Box& box, const std::array<double, 4>& by, cv::Size grid) {
  return clipped(box_between(box.x - by[0] * box.w, box.y - by[1] * box.h,
                             box.right() + by[2] * box.w, box.bottom() + by[3] * box.h),
                 grid);
}

enum Slip : uint8_t { kPadded, kShifted, kOneEdge, kAllEdges };

Box with_slip(Slip slip, const Box& box, cv::Size grid, Random& random) {
  if (slip == kAllEdges) return shaken(box, random.between(0.15F, 0.35F), grid, random);
  std::array<double, 4> by{};
  if (slip == kPadded) {
    by.fill(random.between(-0.25F, 0.4F));
  } else if (slip == kShifted) {
    by = {0.25 * normal(random), 0.25 * normal(random)};
    by = {by[0], by[1], -by[0], -by[1]};
  } else {
    const double offset = random.between(-0.7F, 1.2F);
    by[random.below(by.size())] = offset;
  }
  return pushed(box, by, grid);
}

}  // namespace

Box shaken(const Box& box, double spread, cv::Size grid, Random& random) {
  std::array<double, 4> by{};
  for (double& share : by) share = spread * normal(random);
  return pushed(box, by, grid);
}

std::optional<Box> misdrawn(const Box& box, cv::Size grid, Random& random) {
  // Half of them are of the last kind, which holds all the others.
  const auto slip = static_cast<Slip>(std::min<int>(random.below(2 * kAllEdges), kAllEdges));
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const Box wrong = with_slip(slip, box, grid, random);
    const double shared = intersection_over_union(wrong, box);
    if (shared >= 0.3 && shared <= 0.68) return wrong;
  }
  return std::nullopt;
}

std::optional<std::pair<Box, Index>> merged(const Drawn& drawn, Index object) {
  const auto& [box, label] = drawn.objects[object];
  std::optional<std::pair<Box, Index>> best;
  for (Index place = 0; place < std::ssize(drawn.objects); ++place) {
    const Box& other = drawn.objects[place].box;
    const Box both = box_around(box, other);
    const auto [smaller, larger] = std::minmax({box.area(), other.area()});
    if (drawn.objects[place].label == label && larger < 0.65 * both.area() &&
        smaller > 0.15 * both.area() && (!best || both.area() < best->first.area()))
      best = {both, place};
  }
  return best;
}

std::optional<Box> stray(const Drawn& drawn, cv::Size grid, Random& random) {
  for (int attempt = 0; attempt < kAttempts && !drawn.objects.empty(); ++attempt) {
    Box box = drawn.objects[random.below(drawn.objects.size())].box;
    box.x = random.uniform() * (grid.width - box.w);
    box.y = random.uniform() * (grid.height - box.h);
    const auto touches = [&](const LabelledBox& object) {
      return std::max(share_inside(box, object.box), share_inside(object.box, box)) > 0.3;
    };
    if (!drawn.is_in_crowd(box) && std::ranges::none_of(drawn.objects, touches)) return box;
  }
  return std::nullopt;
}

}  // namespace scene::locator
