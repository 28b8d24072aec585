#include "core/kernels/activations.h"

#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/activations.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/kernels/bytes-inl.h"
#include "core/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {
namespace {

// To one part in 1,000, which is finer than the bytes that it goes into. Highway's own takes three
// times as long. The power is from -100 to 100.
template <class Tag>
HWY_INLINE hn::Vec<Tag> two_to_the(Tag d, hn::Vec<Tag> power) {
  const hn::RebindToSigned<Tag> di;
  const auto whole = hn::NearestInt(power);
  const auto rest = hn::Sub(power, hn::ConvertTo(d, whole));
  auto value = hn::MulAdd(rest, hn::Set(d, 0.0552F), hn::Set(d, 0.2426F));
  value = hn::MulAdd(hn::MulAdd(value, rest, hn::Set(d, 0.69326F)), rest, hn::Set(d, 0.99993F));
  return hn::BitCast(d, hn::Add(hn::BitCast(di, value), hn::ShiftLeft<23>(whole)));
}

}  // namespace

void normalise_lanes(const float* x, float epsilon, const float* gain, const float* bias, float* y,
                     size_t count) {
  const auto length = static_cast<float>(count);
  const float mean =
      sum_lanes(count, [=](auto d, size_t i) HWY_ATTR { return hn::LoadU(d, x + i); }) / length;
  const float squares = sum_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    const auto centred = hn::Sub(hn::LoadU(d, x + i), hn::Set(d, mean));
    return hn::Mul(centred, centred);
  });
  const float factor = 1 / std::sqrt(squares / length + epsilon);
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    const auto unit = hn::Mul(hn::Sub(hn::LoadU(d, x + i), hn::Set(d, mean)), hn::Set(d, factor));
    hn::StoreU(hn::MulAdd(unit, hn::LoadU(d, gain + i), hn::LoadU(d, bias + i)), d, y + i);
  });
}

// x / (1 + exp(-sqrt(8 / pi) * (x + 0.044715 x^3))), after Hendrycks and Gimpel.
void gelu_lanes(float* values, size_t count) {
  constexpr float kLinear = -1.5957691F * std::numbers::log2e_v<float>;
  constexpr float kCubic = 0.044715F * kLinear;
  for_lanes(count, [=](auto d, size_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    const auto near = hn::Min(hn::Max(x, hn::Set(d, -7.0F)), hn::Set(d, 7.0F));
    const auto power =
        hn::Mul(near, hn::MulAdd(hn::Mul(near, near), hn::Set(d, kCubic), hn::Set(d, kLinear)));
    hn::StoreU(hn::Div(x, hn::Add(two_to_the(d, power), hn::Set(d, 1.0F))), d, values + i);
  });
}

void weigh_rows(const Eigen::Ref<const Matrix>& logits, ByteRows& weights) {
  const Words di;
  const hn::RebindToFloat<Words> d;
  const hn::Rebind<uint8_t, Words> narrow;
  const size_t count = logits.cols();
  // Rounding to the nearest byte would drop every small weight, though together they may be most of
  // the sum. So each is rounded up from a threshold of its own, in steps of the golden ratio.
  constexpr int32_t kGolden = 40'503;
  const auto first_thresholds = hn::Mul(hn::Iota(di, 0), hn::Set(di, kGolden));
  for (Index row = 0; row < logits.rows(); ++row) {
    const float* const in = logits.row(row).data();
    uint8_t* const out = weights.bytes.row(row).data();
    auto top = hn::LoadU(d, in);
    for (size_t i = kLanes; i < count; i += kLanes) top = hn::Max(top, hn::LoadU(d, in + i));
    // So that the largest becomes the largest byte, with 16 bits after the point.
    const auto shift =
        hn::Sub(hn::MaxOfLanes(d, top), hn::Set(d, 16 + std::log2(kLargestByte - 0.5F)));
    auto thresholds = first_thresholds;
    auto sums = hn::Zero(di);
    for (size_t i = 0; i < count; i += kLanes) {
      const auto fine = hn::NearestInt(
          two_to_the(d, hn::Max(hn::Sub(hn::LoadU(d, in + i), shift), hn::Set(d, -2.0F))));
      const auto level =
          hn::ShiftRight<16>(hn::Add(fine, hn::And(thresholds, hn::Set(di, 0xFFFF))));
      thresholds = hn::Add(thresholds, hn::Set(di, kGolden * static_cast<int32_t>(kLanes)));
      sums = hn::Add(sums, level);
      hn::StoreU(hn::DemoteTo(narrow, level), narrow, out + i);
    }
    weights.scales(row) = 1 / static_cast<float>(hn::GetLane(hn::SumOfLanes(di, sums)));
    weights.offsets(row) = 0;
  }
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {

HWY_EXPORT(normalise_lanes);
HWY_EXPORT(gelu_lanes);
HWY_EXPORT(weigh_rows);

void normalise(std::span<const float> x, float epsilon, std::span<const float> gain,
               std::span<const float> bias, std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(normalise_lanes)
  (x.data(), epsilon, gain.data(), bias.data(), y.data(), gain.size());
}

void gelu_in_place(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(gelu_lanes)(values.data(), values.size());
}

void attention_weights(const Eigen::Ref<const Matrix>& logits, ByteRows& weights) {
  weights.resize(logits.rows(), logits.cols());
  HWY_DYNAMIC_DISPATCH(weigh_rows)(logits, weights);
}

}  // namespace scene::kernels
#endif
