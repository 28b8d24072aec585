#include <array>

#include "core/base/box.h"
#include "core/base/error.h"
#include "extension/functions/functions.h"

namespace scene::sql {
namespace {

Value iou(Connection& /*connection*/, const Arguments& arguments) {
  std::array<double, 8> numbers{};
  for (size_t i = 0; i < numbers.size(); ++i) {
    const std::optional<double> number = arguments.number(i);
    if (!number) return {};
    numbers[i] = *number;
    if (i % 4 >= 2 && numbers[i] < 0)
      fail("argument ", i + 1, " is a width or a height, and is negative");
  }
  return intersection_over_union({numbers[0], numbers[1], numbers[2], numbers[3]},
                                 {numbers[4], numbers[5], numbers[6], numbers[7]});
}

}  // namespace

ScalarFunction scene_iou() { return {"scene_iou", 8, 8, kPure, iou}; }

}  // namespace scene::sql
