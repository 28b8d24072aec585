#include "core/kernels/dense_sift.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/dense_sift.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {
namespace {

constexpr size_t kOrientations = 8;

// The direction of (x, y) in eighths of a turn, from 0 to 8, good to 0.001.
template <class D, class V>
HWY_INLINE V direction(D d, V x, V y) {
  const V ax = hn::Abs(x);
  const V ay = hn::Abs(y);
  const V t = hn::Div(hn::Min(ax, ay), hn::Add(hn::Max(ax, ay), hn::Set(d, 1e-20F)));
  const V t2 = hn::Mul(t, t);
  // An odd polynomial for atan(t) * 4 / pi on [0, 1].
  const V inner = hn::MulAdd(t2, hn::Set(d, 0.1002F), hn::Set(d, -0.3676F));
  V angle = hn::Mul(t, hn::MulAdd(t2, inner, hn::Set(d, 1.2674F)));
  angle = hn::IfThenElse(hn::Gt(ay, ax), hn::Sub(hn::Set(d, 2), angle), angle);
  angle = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(hn::Set(d, 4), angle), angle);
  return hn::IfThenElse(hn::Lt(y, hn::Zero(d)), hn::Sub(hn::Set(d, 8), angle), angle);
}

// Shares each gradient of pixel row y between its two nearest orientations, and adds it to two
// rows of cells, each held as kOrientations planes of `width` values.
void add_pixel_row(const float* grey, size_t width, size_t height, size_t y, float* padded,
                   std::array<float*, 2> planes, std::array<float, 2> weights) {
  const float* row = grey + y * width;
  const float* above = y > 0 ? row - width : row;
  const float* below = y + 1 < height ? row + width : row;
  const float y_scale = y > 0 && y + 1 < height ? 0.5F : 1.0F;
  // Extending the row in a straight line makes the differences at its ends one-sided.
  std::copy_n(row, width, padded + 1);
  padded[0] = 2 * row[0] - row[1];
  padded[width + 1] = 2 * row[width - 1] - row[width - 2];
  for_lanes(width, [=](auto d, size_t x) HWY_ATTR {
    const auto dx =
        hn::Mul(hn::Sub(hn::LoadU(d, padded + x + 2), hn::LoadU(d, padded + x)), hn::Set(d, 0.5F));
    const auto dy =
        hn::Mul(hn::Sub(hn::LoadU(d, below + x), hn::LoadU(d, above + x)), hn::Set(d, y_scale));
    const auto magnitude = hn::Sqrt(hn::MulAdd(dx, dx, hn::Mul(dy, dy)));
    const auto angle = direction(d, dx, dy);
    for (size_t o = 0; o < kOrientations; ++o) {
      auto away = hn::Abs(hn::Sub(angle, hn::Set(d, static_cast<float>(o))));
      if (o == 0) away = hn::Min(away, hn::Sub(hn::Set(d, 8), away));
      const auto share = hn::Max(hn::NegMulAdd(away, magnitude, magnitude), hn::Zero(d));
      for (size_t side = 0; side < 2; ++side) {
        float* sum = planes[side] + o * width + x;
        hn::StoreU(hn::MulAdd(share, hn::Set(d, weights[side]), hn::LoadU(d, sum)), d, sum);
      }
    }
  });
}

// The weight of a pixel `offset` past one cell's centre, in that cell and in the next. Pixels
// beyond the picture repeat its edge, so the first and the last also carry their weight.
std::array<float, 2> tent_weights(size_t position, size_t length, size_t cell) {
  const auto size = static_cast<float>(cell);
  const auto offset = static_cast<float>(position % cell);
  float own = 1 - offset / size;
  if (position == 0) own += (size - 1) / 2;
  if (position + 1 == length) own += (size - offset - 1) * (size - offset) / (2 * size);
  return {own, offset / size};
}

// Sums a row of cells along x.
void sum_across(const float* planes, size_t width, const std::vector<std::array<float, 2>>& weights,
                size_t cell, float* cells) {
  const hn::CappedTag<float, kOrientations> d;
  const hn::RebindToSigned<decltype(d)> indices;
  for (size_t o = 0; o < kOrientations; o += hn::Lanes(d)) {
    const auto offsets = hn::Mul(hn::Iota(indices, static_cast<int32_t>(o)),
                                 hn::Set(indices, static_cast<int32_t>(width)));
    auto own = hn::Zero(d);
    for (size_t first = 0, index = 0; first < width; first += cell, ++index) {
      auto next = hn::Zero(d);
      for (size_t x = first; x < std::min(width, first + cell); ++x) {
        const auto pixel = hn::GatherIndex(d, planes + x, offsets);
        own = hn::MulAdd(pixel, hn::Set(d, weights[x][0]), own);
        next = hn::MulAdd(pixel, hn::Set(d, weights[x][1]), next);
      }
      hn::StoreU(own, d, cells + index * kOrientations + o);
      own = next;
    }
  }
}

}  // namespace

void sum_cells(const float* grey, size_t width, size_t height, size_t cell, float* cells) {
  std::vector<float> padded(width + 2);
  std::vector<float> current(kOrientations * width);
  std::vector<float> next(kOrientations * width);
  std::vector<std::array<float, 2>> across(width);
  for (size_t x = 0; x < width; ++x) across[x] = tent_weights(x, width, cell);
  for (size_t first = 0; first < height; first += cell) {
    for (size_t y = first; y < std::min(height, first + cell); ++y) {
      add_pixel_row(grey, width, height, y, padded.data(), {current.data(), next.data()},
                    tent_weights(y, height, cell));
    }
    sum_across(current.data(), width, across, cell, cells);
    cells += ((width - 1) / cell + 1) * kOrientations;
    current.swap(next);
    std::ranges::fill(next, 0.0F);
  }
}

void assemble_row(const float* cells, size_t columns, const float* window, float min_contrast,
                  float* out) {
  constexpr size_t kStrip = 4 * kOrientations;
  constexpr float kCap = 0.2F;
  const size_t row_stride = (columns + 3) * kOrientations;
  for (size_t column = 0; column < columns; ++column, cells += kOrientations, out += kSiftLength) {
    const float length = std::sqrt(sum_lanes(kSiftLength, [=](auto d, size_t i) HWY_ATTR {
      const auto value = hn::Mul(hn::LoadU(d, cells + i / kStrip * row_stride + i % kStrip),
                                 hn::LoadU(d, window + i));
      hn::StoreU(value, d, out + i);
      return hn::Mul(value, value);
    }));
    const float capped = std::sqrt(sum_lanes(kSiftLength, [=](auto d, size_t i) HWY_ATTR {
      const auto value = hn::Min(hn::LoadU(d, out + i), hn::Set(d, kCap * length));
      hn::StoreU(value, d, out + i);
      return hn::Mul(value, value);
    }));
    const float scale = length > min_contrast && capped > 0 ? 1 / capped : 0;
    for (size_t i = 0; i < kSiftLength; ++i) out[i] *= scale;
  }
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {
namespace {

constexpr size_t kBins = 8;

// The mean, over one cell's support, of a Gaussian two cells wide on the descriptor's centre.
float window_mean(size_t index, size_t cell) {
  const auto size = static_cast<float>(cell);
  float sum = 0;
  for (size_t i = 1; i < 2 * cell; ++i) {
    const float z = (static_cast<float>(i + index * cell) - 2.5F * size) / (2 * size);
    sum += std::exp(-z * z / 2);
  }
  return sum / (2 * size - 1);
}

}  // namespace

HWY_EXPORT(sum_cells);
HWY_EXPORT(assemble_row);

DenseSift::DenseSift(std::span<const float> grey, size_t width, size_t height, size_t cell) {
  if (std::min(width, height) <= 3 * cell) return;
  rows_ = (height - 1) / cell - 2;
  columns_ = (width - 1) / cell - 2;
  cells_.resize((rows_ + 3) * (columns_ + 3) * kBins);
  HWY_DYNAMIC_DISPATCH(sum_cells)(grey.data(), width, height, cell, cells_.data());
  for (size_t index = 0; index < 16; ++index) {
    window_.insert(window_.end(), kBins,
                   window_mean(index / 4, cell) * window_mean(index % 4, cell));
  }
}

void DenseSift::describe_row(size_t row, float min_contrast, std::span<float> descriptors) const {
  HWY_DYNAMIC_DISPATCH(assemble_row)
  (&cells_[row * (columns_ + 3) * kBins], columns_, window_.data(), min_contrast,
   descriptors.data());
}

}  // namespace scene::kernels
#endif
