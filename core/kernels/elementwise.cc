#include "core/kernels/elementwise.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/nearest.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/elementwise.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// These need hwy/highway.h first.
#include <hwy/contrib/math/math-inl.h>

#include "core/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {

void add_scaled_lanes(float scale, const float* x, float* y, size_t count) {
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(d, scale), hn::LoadU(d, x + i), hn::LoadU(d, y + i)), d, y + i);
  });
}

void scale_each_lanes(const float* x, float* y, size_t count) {
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, x + i), hn::LoadU(d, y + i)), d, y + i);
  });
}

void add_at_least_lanes(const float* x, float least, float* y, size_t count) {
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Max(hn::Set(d, least), hn::Add(hn::LoadU(d, x + i), hn::LoadU(d, y + i))), d,
               y + i);
  });
}

void gate_lanes(const float* x, float* y, size_t count) {
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::IfThenElseZero(hn::Gt(hn::LoadU(d, y + i), hn::Zero(d)), hn::LoadU(d, x + i)), d,
               y + i);
  });
}

float dot_lanes(const float* x, const float* y, size_t count) {
  return sum_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, x + i), hn::LoadU(d, y + i));
  });
}

void log_lanes(float* values, size_t count) {
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Log(d, hn::LoadU(d, values + i)), d, values + i);
  });
}

float softmax_lanes(float* logits, size_t count) {
  // Keeps probabilities, and products of two of them, clear of denormals.
  constexpr float kLeastLogit = -40;
  float top = logits[0];
  for_lanes(count, [&](auto d, size_t i) HWY_ATTR {
    top = std::max(top, hn::GetLane(hn::MaxOfLanes(d, hn::LoadU(d, logits + i))));
  });
  const float total = sum_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    const auto shifted = hn::Sub(hn::LoadU(d, logits + i), hn::Set(d, top));
    const auto weight = hn::Exp(d, hn::Max(shifted, hn::Set(d, kLeastLogit)));
    hn::StoreU(weight, d, logits + i);
    return weight;
  });
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Div(hn::LoadU(d, logits + i), hn::Set(d, total)), d, logits + i);
  });
  return top + std::log(total);
}

void quantise_lanes(const float* values, float scale, float offset, uint8_t* bytes, size_t count) {
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    const hn::Rebind<uint8_t, decltype(d)> narrow;
    const auto level = hn::MulAdd(hn::LoadU(d, values + i), hn::Set(d, scale), hn::Set(d, offset));
    const auto clamped = hn::Min(hn::Max(level, hn::Zero(d)), hn::Set(d, kMaxCoordinate));
    hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(clamped)), narrow, bytes + i);
  });
}

// Picks a lane by the sums down the lanes, and then a place in that lane.
size_t draw_lanes(const float* x, const float* y, size_t count, float uniform) {
  const hn::CappedTag<float, kDrawLanes> d;
  const hn::RebindToSigned<decltype(d)> di;
  constexpr size_t kLanes = hn::MaxLanes(d);
  auto sums = hn::Zero(d);
  for (size_t i = 0; i < count; i += kLanes)
    sums = hn::MulAdd(hn::LoadU(d, x + i), hn::LoadU(d, y + i), sums);
#pragma GCC unroll 4
  for (int shift = 1; shift < static_cast<int>(kLanes); shift *= 2) {
    const auto from = hn::IndicesFromVec(d, hn::Max(hn::Iota(di, -shift), hn::Zero(di)));
    sums =
        hn::Add(sums, hn::IfThenZeroElse(hn::FirstN(d, shift), hn::TableLookupLanes(sums, from)));
  }
  const auto target =
      hn::Mul(hn::TableLookupLanes(sums, hn::IndicesFromVec(d, hn::Set(di, kLanes - 1))),
              hn::Set(d, uniform));
  const size_t lane = std::min(kLanes - 1, hn::CountTrue(d, hn::Le(sums, target)));
  std::array<float, kLanes + 1> before{};
  hn::StoreU(hn::Sub(target, sums), d, &before[1]);
  before[0] = hn::GetLane(target);
  // Counts instead of branching: where the sum passes is as unpredictable as can be.
  float left = before[lane];
  size_t drawn = lane;
  for (size_t i = lane; i + kLanes < count; i += kLanes) {
    left -= x[i] * y[i];
    drawn += left >= 0 ? kLanes : 0;
  }
  // Only rounding can end on a weight of zero.
  while (drawn > 0 && x[drawn] * y[drawn] <= 0) --drawn;
  return drawn;
}

void shift_and_scale_lanes(const float* x, float shift, const float* scale, float* y,
                           size_t count) {
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::Add(hn::LoadU(d, x + i), hn::Set(d, shift)), hn::LoadU(d, scale + i)), d,
               y + i);
  });
}

void add_rectified_lanes(const float* values, float threshold, float* positive, float* negative,
                         size_t count) {
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, values + i);
    const auto above = hn::Max(hn::Sub(value, hn::Set(d, threshold)), hn::Zero(d));
    const auto below = hn::Max(hn::Sub(hn::Set(d, -threshold), value), hn::Zero(d));
    hn::StoreU(hn::Add(hn::LoadU(d, positive + i), above), d, positive + i);
    hn::StoreU(hn::Add(hn::LoadU(d, negative + i), below), d, negative + i);
  });
}

void adam_lanes(const AdamStep& step) {
  for_lanes(step.weights.size(), [step](auto d, size_t i) HWY_ATTR {
    // The tiny offset keeps the averages of an idle weight clear of denormals.
    const auto gradient = hn::Add(hn::LoadU(d, &step.gradient[i]), hn::Set(d, 1e-15F));
    const auto square = hn::Mul(gradient, gradient);
    const auto mean = hn::MulAdd(hn::Sub(hn::LoadU(d, &step.mean[i]), gradient),
                                 hn::Set(d, AdamStep::kMeanDecay), gradient);
    const auto mean_square = hn::MulAdd(hn::Sub(hn::LoadU(d, &step.mean_square[i]), square),
                                        hn::Set(d, AdamStep::kSquareDecay), square);
    const auto move = hn::Div(mean, hn::Add(hn::Sqrt(mean_square), hn::Set(d, 1e-6F)));
    const auto shrunk = hn::Mul(hn::LoadU(d, &step.weights[i]), hn::Set(d, step.shrink));
    hn::StoreU(mean, d, &step.mean[i]);
    hn::StoreU(mean_square, d, &step.mean_square[i]);
    hn::StoreU(hn::NegMulAdd(move, hn::Set(d, step.rate), shrunk), d, &step.weights[i]);
  });
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {

HWY_EXPORT(add_scaled_lanes);
HWY_EXPORT(scale_each_lanes);
HWY_EXPORT(add_at_least_lanes);
HWY_EXPORT(gate_lanes);
HWY_EXPORT(dot_lanes);
HWY_EXPORT(log_lanes);
HWY_EXPORT(softmax_lanes);
HWY_EXPORT(quantise_lanes);
HWY_EXPORT(draw_lanes);
HWY_EXPORT(shift_and_scale_lanes);
HWY_EXPORT(add_rectified_lanes);
HWY_EXPORT(adam_lanes);

void add_scaled(float scale, std::span<const float> x, std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(add_scaled_lanes)(scale, x.data(), y.data(), y.size());
}

void scale_each(std::span<const float> x, std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(scale_each_lanes)(x.data(), y.data(), y.size());
}

void add_at_least(std::span<const float> x, float least, std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(add_at_least_lanes)(x.data(), least, y.data(), y.size());
}

void gate(std::span<const float> x, std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(gate_lanes)(x.data(), y.data(), y.size());
}

void shift_and_scale(std::span<const float> x, float shift, std::span<const float> scale,
                     std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(shift_and_scale_lanes)(x.data(), shift, scale.data(), y.data(), y.size());
}

float dot(std::span<const float> x, std::span<const float> y) {
  return HWY_DYNAMIC_DISPATCH(dot_lanes)(x.data(), y.data(), y.size());
}

void log_in_place(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(log_lanes)(values.data(), values.size());
}

float softmax_in_place(std::span<float> logits) {
  return HWY_DYNAMIC_DISPATCH(softmax_lanes)(logits.data(), logits.size());
}

void quantise(std::span<const float> values, float scale, float offset, std::span<uint8_t> bytes) {
  HWY_DYNAMIC_DISPATCH(quantise_lanes)(values.data(), scale, offset, bytes.data(), values.size());
}

size_t draw_from_product(std::span<const float> x, std::span<const float> y, float uniform) {
  return HWY_DYNAMIC_DISPATCH(draw_lanes)(x.data(), y.data(), y.size(), uniform);
}

void add_rectified(std::span<const float> values, float threshold, std::span<float> positive,
                   std::span<float> negative) {
  HWY_DYNAMIC_DISPATCH(add_rectified_lanes)
  (values.data(), threshold, positive.data(), negative.data(), values.size());
}

void adam_step(const AdamStep& step) { HWY_DYNAMIC_DISPATCH(adam_lanes)(step); }

}  // namespace scene::kernels
#endif
