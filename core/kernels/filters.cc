#include "core/kernels/filters.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/filters.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// This needs hwy/highway.h first.
#include "core/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {

// out = the weighted sum of lines[-radius] to lines[radius], with lines[0] twice.
HWY_INLINE void sum_lines(const float* const* lines, const float* weights, ptrdiff_t radius,
                          size_t width, float* out) {
  const auto add = [=](auto d, size_t x, ptrdiff_t away, auto sum) HWY_ATTR {
    const auto pair = hn::Add(hn::LoadU(d, lines[-away] + x), hn::LoadU(d, lines[away] + x));
    return hn::MulAdd(pair, hn::Set(d, weights[away]), sum);
  };
  // Four sums at once, so that none waits for its last addition.
  const hn::CappedTag<float, 16> wide;
  const size_t lanes = hn::Lanes(wide);
  size_t first = 0;
  for (; first + 4 * lanes <= width; first += 4 * lanes) {
    auto a = hn::Zero(wide);
    auto b = a;
    auto c = a;
    auto d = a;
    for (ptrdiff_t away = 0; away <= radius; ++away) {
      a = add(wide, first, away, a);
      b = add(wide, first + lanes, away, b);
      c = add(wide, first + 2 * lanes, away, c);
      d = add(wide, first + 3 * lanes, away, d);
    }
    hn::StoreU(a, wide, out + first);
    hn::StoreU(b, wide, out + first + lanes);
    hn::StoreU(c, wide, out + first + 2 * lanes);
    hn::StoreU(d, wide, out + first + 3 * lanes);
  }
  const auto rest = [=](auto d, size_t x) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (ptrdiff_t away = 0; away <= radius; ++away) sum = add(d, x, away, sum);
    hn::StoreU(sum, d, out + x);
  };
  for_lanes(width, rest, first);
}

void blur_rows(const float* picture, ptrdiff_t width, ptrdiff_t height, const float* weights,
               ptrdiff_t radius, float* out) {
  std::vector<float> padded(width + 2 * radius);
  float* const line = padded.data() + radius;
  std::vector<const float*> rows(height + 2 * radius);
  for (ptrdiff_t y = 0; y < std::ssize(rows); ++y)
    rows[y] = picture + std::clamp<ptrdiff_t>(y - radius, 0, height - 1) * width;
  std::vector<const float*> shifted(2 * radius + 1);
  for (size_t shift = 0; shift < shifted.size(); ++shift) shifted[shift] = &padded[shift];
  for (ptrdiff_t y = 0; y < height; ++y) {
    sum_lines(&rows[y + radius], weights, radius, width, line);
    std::fill_n(padded.data(), radius, line[0]);
    std::fill_n(line + width, radius, line[width - 1]);
    sum_lines(&shifted[radius], weights, radius, width, out + y * width);
  }
}

void add_peaks(const float* picture, int32_t width, int32_t y, float threshold,
               std::vector<Peak>& peaks) {
  const float* const row = picture + ptrdiff_t{y} * width + 1;
  for_lanes(width - 2, [=, &peaks](auto d, size_t x) HWY_ATTR {
    const auto at = [=](ptrdiff_t offset)
                        HWY_ATTR { return hn::Abs(hn::LoadU(d, row + x + offset)); };
    const auto earlier =
        hn::Max(hn::Max(at(-width - 1), at(-width)), hn::Max(at(-width + 1), at(-1)));
    const auto later = hn::Max(hn::Max(at(1), at(width - 1)), hn::Max(at(width), at(width + 1)));
    const auto is_peak =
        hn::And(hn::Gt(at(0), hn::Max(earlier, hn::Set(d, threshold))), hn::Ge(at(0), later));
    if (hn::AllFalse(d, is_peak)) return;
    float flags[16];
    hn::StoreU(hn::IfThenElseZero(is_peak, hn::Set(d, 1)), d, flags);
    for (size_t lane = 0; lane < hn::Lanes(d); ++lane) {
      if (flags[lane] > 0) peaks.push_back({static_cast<int32_t>(x + lane + 1), y});
    }
  });
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {

HWY_EXPORT(blur_rows);
HWY_EXPORT(add_peaks);

void blur(const Plane& picture, float sigma, Plane blurred) {
  const auto radius = static_cast<Index>(std::ceil(3 * sigma));
  Row weights = (Row::LinSpaced(radius + 1, 0, static_cast<float>(radius)) / sigma);
  weights = (weights.array().square() / -2).exp();
  weights(0) /= 2;
  weights /= 2 * weights.sum();
  HWY_DYNAMIC_DISPATCH(blur_rows)
  (picture.data(), picture.cols(), picture.rows(), weights.data(), radius, blurred.data());
}

std::vector<Peak> find_peaks(const Matrix& picture, float threshold) {
  std::vector<Peak> peaks;
  const auto width = static_cast<int32_t>(picture.cols());
  for (int32_t y = 1; y + 1 < picture.rows() && width > 2; ++y)
    HWY_DYNAMIC_DISPATCH(add_peaks)(picture.data(), width, y, threshold, peaks);
  return peaks;
}

}  // namespace scene::kernels
#endif
