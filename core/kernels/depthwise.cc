#include "core/kernels/depthwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/depthwise.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
// Four vectors at once, so that no sum waits for its last addition.
using Floats = hn::CappedTag<float, kDepthwiseChannels / 4>;

// Terms of a sum of products, which lie at even steps in two arrays.
struct Run {
  const float* left;
  Index left_step;
  const float* right;
  Index right_step;
  Index count;
};

HWY_INLINE void add_products(std::span<const Run> runs, Index channels, float* sums) {
  const Floats d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  for (Index first = 0; first < channels; first += 4 * lanes) {
    auto a = hn::LoadU(d, sums + first);
    auto b = hn::LoadU(d, sums + first + lanes);
    auto c = hn::LoadU(d, sums + first + 2 * lanes);
    auto e = hn::LoadU(d, sums + first + 3 * lanes);
    for (const Run& run : runs) {
      for (Index term = 0; term < run.count; ++term) {
        const float* left = run.left + term * run.left_step + first;
        const float* right = run.right + term * run.right_step + first;
        a = hn::MulAdd(hn::LoadU(d, left), hn::LoadU(d, right), a);
        b = hn::MulAdd(hn::LoadU(d, left + lanes), hn::LoadU(d, right + lanes), b);
        c = hn::MulAdd(hn::LoadU(d, left + 2 * lanes), hn::LoadU(d, right + 2 * lanes), c);
        e = hn::MulAdd(hn::LoadU(d, left + 3 * lanes), hn::LoadU(d, right + 3 * lanes), e);
      }
    }
    hn::StoreU(a, d, sums + first);
    hn::StoreU(b, d, sums + first + lanes);
    hn::StoreU(c, d, sums + first + 2 * lanes);
    hn::StoreU(e, d, sums + first + 3 * lanes);
  }
}

void filter_map(Stencil stencil, const float* map, const float* filters, Index channels,
                float* out) {
  const auto [across, down, step] = stencil;
  std::array<Run, 5> runs{};
  for (int y = 0; y < down; ++y) {
    for (int x = 0; x < across; ++x, out += channels) {
      const int left = std::min(2, x / step);
      const int taps = left + 1 + std::min(2, (across - 1 - x) / step);
      size_t used = 0;
      for (int row = -std::min(2, y / step); row <= 2 && y + row * step < down; ++row) {
        runs[used++] = {map + ((y + row * step) * across + x - left * step) * channels,
                        step * channels, filters + (5 * (row + 2) + 2 - left) * channels, channels,
                        taps};
      }
      add_products({runs.data(), used}, channels, out);
    }
  }
}

void correlate_maps(Stencil stencil, const float* map, const float* errors, Index channels,
                    float* gradient) {
  const auto [across, down, step] = stencil;
  for (int y = 0; y < down; ++y) {
    for (int tap = 0; tap < kDepthwiseTaps; ++tap) {
      const int row = y + (tap / 5 - 2) * step;
      const int shift = (tap % 5 - 2) * step;
      if (row < 0 || row >= down || std::abs(shift) >= across) continue;
      const int first = std::max(0, -shift);
      const Run run{map + (row * across + first + shift) * channels, channels,
                    errors + (y * across + first) * channels, channels, across - std::abs(shift)};
      add_products({&run, 1}, channels, gradient + tap * channels);
    }
  }
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {

HWY_EXPORT(filter_map);
HWY_EXPORT(correlate_maps);

void add_filtered(Stencil stencil, const Matrix& map, const Matrix& filters, Matrix& out) {
  HWY_DYNAMIC_DISPATCH(filter_map)(stencil, map.data(), filters.data(), map.cols(), out.data());
}

void add_filter_gradient(Stencil stencil, const Matrix& map, const Matrix& errors,
                         Matrix& gradient) {
  HWY_DYNAMIC_DISPATCH(correlate_maps)
  (stencil, map.data(), errors.data(), map.cols(), gradient.data());
}

}  // namespace scene::kernels
#endif
