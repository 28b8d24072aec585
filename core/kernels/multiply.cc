#include "core/kernels/multiply.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/multiply.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;

constexpr size_t kLanes = HWY_LANES(float);
// A tile's sums stay in registers: 24 of AVX-512's 32, or 12 of 16.
constexpr size_t kTileRows = 6;
constexpr size_t kTileVectors = kLanes >= 16 ? 4 : 2;
constexpr size_t kPanelColumns = kTileVectors * kLanes;
// A panel of b stays in the first-level cache.
constexpr size_t kPanelDepth = 128;

// Blocks of rows keep their share of a and c in the second-level cache.
constexpr size_t kBlockTiles = 48;

// The places along a panel's depth at which some row of a tile of a is not zero. Leaving out the
// others changes no result, and counts of labels are mostly zeros.
struct Depths {
  std::array<uint8_t, kPanelDepth> places;
  size_t count;

  void take_all(size_t depth) {
    static constexpr auto kAll = [] {
      std::array<uint8_t, kPanelDepth> all{};
      std::ranges::iota(all, 0);
      return all;
    }();
    places = kAll;
    count = depth;
  }

  void take_used(const Product& p, size_t first_row) {
    const size_t rows = std::min(kTileRows, p.rows - first_row);
    const size_t depth = p.depth;
    std::array<uint32_t, kPanelDepth> bits{};
    for (size_t r = first_row; r < first_row + rows; ++r) {
      const float* a = p.a + r * p.a_row_stride;
      for (size_t k = 0; k < depth; ++k)
        bits[k] |= std::bit_cast<uint32_t>(a[k * p.a_depth_stride]);
    }
    size_t used = 0;
    for (size_t k = 0; k < depth; ++k) {
      places[used] = k;
      used += bits[k] != 0 ? 1 : 0;
    }
    count = used;
  }
};

// Adds to c if `resume`. The tile is Rows x Vectors, whatever p.rows and p.columns say.
template <size_t Rows, size_t Vectors>
HWY_NOINLINE void multiply_tile(const Product& p, const Depths& depths, bool resume) {
  const Floats d;
  hn::Vec<Floats> sums[Rows][Vectors];
#pragma GCC unroll 24
  for (size_t i = 0; i < Rows * Vectors; ++i) {
    const size_t r = i / Vectors;
    const size_t v = i % Vectors;
    sums[r][v] = resume ? hn::LoadU(d, p.c + r * p.c_stride + v * kLanes) : hn::Zero(d);
  }
  for (size_t i = 0; i < depths.count; ++i) {
    const float* a = p.a + depths.places[i] * p.a_depth_stride;
    const float* b = p.b + depths.places[i] * p.b_stride;
    hn::Vec<Floats> right[Vectors];
#pragma GCC unroll 4
    for (size_t v = 0; v < Vectors; ++v) right[v] = hn::LoadU(d, b + v * kLanes);
#pragma GCC unroll 6
    for (size_t r = 0; r < Rows; ++r) {
      const auto left = hn::Set(d, a[r * p.a_row_stride]);
#pragma GCC unroll 4
      for (size_t v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
    }
  }
  float* const c = p.c;
  const size_t c_stride = p.c_stride;
#pragma GCC unroll 24
  for (size_t i = 0; i < Rows * Vectors; ++i) {
    hn::StoreU(sums[i / Vectors][i % Vectors], d,
               c + i / Vectors * c_stride + i % Vectors * kLanes);
  }
}

// Picks the compiled tile that covers p.rows x p.columns.
template <size_t Rows = kTileRows, size_t Vectors = kTileVectors>
void multiply_fitting_tile(const Product& p, const Depths& depths, bool resume) {
  if constexpr (Rows > 1) {
    if (p.rows < Rows) return multiply_fitting_tile<Rows - 1, Vectors>(p, depths, resume);
  }
  if constexpr (Vectors > 1) {
    if (p.columns <= (Vectors - 1) * kLanes) {
      return multiply_fitting_tile<Rows, Vectors - 1>(p, depths, resume);
    }
  }
  multiply_tile<Rows, Vectors>(p, depths, resume);
}

void copy_rows(const float* from, size_t from_stride, float* to, size_t to_stride, size_t rows,
               size_t columns) {
  const Floats d;
  for (size_t r = 0; r < rows; ++r, from += from_stride, to += to_stride) {
    size_t i = 0;
    for (; i + kLanes <= columns; i += kLanes) hn::StoreU(hn::LoadU(d, from + i), d, to + i);
    if (i < columns) hn::SafeCopyN(columns - i, d, from + i, to + i);
  }
}

// At most kPanelDepth deep and kPanelColumns wide.
void multiply_panel(Product panel, const Depths* of_tiles, bool resume) {
  HWY_ALIGN float packed[kPanelDepth * kPanelColumns];
  // Whole vectors would run past the rows of a ragged panel, so it goes through buffers.
  const bool ragged = panel.columns % kLanes != 0;
  if (ragged) std::fill_n(packed, panel.depth * kPanelColumns, 0.0F);
  if (ragged || panel.rows > 4 * kTileRows) {
    copy_rows(panel.b, panel.b_stride, packed, kPanelColumns, panel.depth, panel.columns);
    panel.b = packed;
    panel.b_stride = kPanelColumns;
  }
  HWY_ALIGN float spill[kTileRows * kPanelColumns];
  if (ragged) std::fill_n(spill, kTileRows * kPanelColumns, 0.0F);
  Product tile = panel;
  if (ragged) tile.c_stride = kPanelColumns;
  for (size_t row = 0; row < panel.rows; row += kTileRows) {
    float* const c = panel.c + row * panel.c_stride;
    tile.a = panel.a + row * panel.a_row_stride;
    tile.c = ragged ? spill : c;
    tile.rows = std::min(kTileRows, panel.rows - row);
    if (ragged && resume)
      copy_rows(c, panel.c_stride, spill, kPanelColumns, tile.rows, tile.columns);
    multiply_fitting_tile(tile, of_tiles[row / kTileRows], resume);
    if (ragged) copy_rows(spill, kPanelColumns, c, panel.c_stride, tile.rows, tile.columns);
  }
}

}  // namespace

void multiply_panels(const Product& whole) {
  constexpr size_t kBlockRows = kBlockTiles * kTileRows;
  std::array<Depths, kBlockTiles> depths;
  Product panel = whole;
  for (size_t row = 0; row < whole.rows; row += kBlockRows) {
    panel.rows = std::min(kBlockRows, whole.rows - row);
    for (size_t k = 0; k == 0 || k < whole.depth; k += kPanelDepth) {
      panel.depth = std::min(kPanelDepth, whole.depth - k);
      panel.a = whole.a + row * whole.a_row_stride + k * whole.a_depth_stride;
      // Looking for zeros pays only where a is used many times, and its first rows have many.
      bool skips = whole.columns >= 192;
      for (size_t first = 0; first < panel.rows; first += kTileRows) {
        Depths& of_tile = depths[first / kTileRows];
        skips ? of_tile.take_used(panel, first) : of_tile.take_all(panel.depth);
        skips = skips && 8 * depths[0].count < 7 * panel.depth;
      }
      for (size_t column = 0; column < whole.columns; column += kPanelColumns) {
        panel.columns = std::min(kPanelColumns, whole.columns - column);
        panel.b = whole.b + k * whole.b_stride + column;
        panel.c = whole.c + row * whole.c_stride + column;
        multiply_panel(panel, depths.data(), k > 0);
      }
    }
  }
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {

HWY_EXPORT(multiply_panels);

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply_panels)(product); }

}  // namespace scene::kernels
#endif
