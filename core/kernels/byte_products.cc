#include "core/kernels/byte_products.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/byte_products.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/kernels/bytes-inl.h"
#include "core/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {
namespace {

using Floats = hn::RebindToFloat<Words>;
using View = Eigen::Ref<const Matrix>;

constexpr size_t kGroup = ByteColumns::kGroup;
// A tile's runs stay in registers: 24 of AVX-512's 32, or 12 of 16.
constexpr size_t kTileRows = kLanes >= 8 ? 6 : 4;
constexpr size_t kTileVectors = kLanes >= 16 ? 4 : 2;
// Keeps a row of zeros from being divided by zero.
constexpr float kLeastRange = 1e-20F;

struct ByteProduct {
  const ByteRows& a;
  const ByteColumns& b;
  Eigen::Ref<Matrix>& c;
  bool adds;
};

template <size_t Vectors>
HWY_INLINE void add_word(const uint8_t* const (&left)[kTileRows],
                         const int32_t* const (&right)[Vectors], size_t word,
                         Vector (&runs)[kTileRows][Vectors]) {
  const Words d;
  Vector columns[Vectors];
#pragma GCC unroll 4
  for (size_t v = 0; v < Vectors; ++v) columns[v] = hn::Load(d, right[v] + word * kGroup);
#pragma GCC unroll 6
  for (size_t r = 0; r < kTileRows; ++r) {
    int32_t bytes = 0;
    std::memcpy(&bytes, left[r] + 4 * word, sizeof bytes);
    const Vector spread = hn::Set(d, bytes);
#pragma GCC unroll 4
    for (size_t v = 0; v < Vectors; ++v) runs[r][v] = add_to_run(runs[r][v], spread, columns[v]);
  }
}

// A short tile repeats a's last row.
template <size_t Vectors>
HWY_NOINLINE void multiply_tile(const ByteProduct& product, size_t row, size_t column) {
  const auto [a, b, c, adds] = product;
  const Words d;
  const Floats df;
  const size_t count = std::min<size_t>(kTileRows, c.rows() - row);
  const uint8_t* left[kTileRows];
  const int32_t* right[Vectors];
  Vector sums[kTileRows][Vectors];
#pragma GCC unroll 24
  for (size_t i = 0; i < kTileRows * Vectors; ++i) {
    const size_t first = column + i % Vectors * kLanes;
    left[i / Vectors] = a.bytes.data() + (row + std::min(i / Vectors, count - 1)) * a.bytes.cols();
    right[i % Vectors] = b.lines[first / kGroup * b.depth_words].words.data() + first % kGroup;
    sums[i / Vectors][i % Vectors] = hn::Zero(d);
  }
  // The first few tiles each fetch a part of the next tiles' columns.
  const size_t next = (column + Vectors * kLanes) / kGroup + row / kTileRows % Vectors;
  const ByteColumns::Line* const ahead =
      &b.lines[std::min(next * b.depth_words, b.lines.size() - b.depth_words)];
  for (size_t first = 0, end = b.depth_words; first < end; first += kRunWords) {
    Vector runs[kTileRows][Vectors];
#pragma GCC unroll 24
    for (size_t i = 0; i < kTileRows * Vectors; ++i)
      runs[i / Vectors][i % Vectors] = open_run(sums[i / Vectors][i % Vectors]);
#pragma GCC unroll 4
    for (size_t step = 0; step < kRunWords; ++step) {
      __builtin_prefetch(ahead + first + step, 0, 2);
      add_word(left, right, first + step, runs);
    }
#pragma GCC unroll 24
    for (size_t i = 0; i < kTileRows * Vectors; ++i) {
      Vector& sum = sums[i / Vectors][i % Vectors];
      sum = close_run(sum, runs[i / Vectors][i % Vectors]);
    }
  }
  // Copied, since a store might change them for all that the compiler knows.
  const float* const row_scales = a.scales.data() + row;
  const float* const offsets = a.offsets.data() + row;
  const float* const scales = b.scales.data() + column;
  const float* const totals = b.sums.data() + column;
  const float* const bias = b.bias.data() + column;
  const size_t stride = c.outerStride();
  float* const out = c.data() + row * stride + column;
#pragma GCC unroll 24
  for (size_t i = 0; i < kTileRows * Vectors; ++i) {
    const size_t r = i / Vectors;
    const size_t at = i % Vectors * kLanes;
    if (r == count) break;
    const auto sum = hn::MulAdd(hn::ConvertTo(df, sums[r][i % Vectors]), hn::Set(df, row_scales[r]),
                                hn::Mul(hn::Set(df, offsets[r]), hn::LoadU(df, totals + at)));
    auto cell = hn::MulAdd(sum, hn::LoadU(df, scales + at), hn::LoadU(df, bias + at));
    if (adds) cell = hn::Add(cell, hn::LoadU(df, out + r * stride + at));
    hn::StoreU(cell, df, out + r * stride + at);
  }
}

// The least and the largest.
HWY_INLINE std::pair<float, float> range_of(const float* values, size_t count) {
  const Floats d;
  auto least = hn::Set(d, values[0]);
  auto most = least;
  size_t i = 0;
  // In pairs, which halves the chain of dependent steps.
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    const auto first = hn::LoadU(d, values + i);
    const auto second = hn::LoadU(d, values + i + kLanes);
    least = hn::Min(least, hn::Min(first, second));
    most = hn::Max(most, hn::Max(first, second));
  }
  for (; i < count; ++i) {
    least = hn::Min(least, hn::Set(d, values[i]));
    most = hn::Max(most, hn::Set(d, values[i]));
  }
  return {hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, most))};
}

// Of the values of a right factor that one half of a word sums in a run, the positive ones and the
// negative ones each add up to at most this many steps. Rounding may add half a step to each.
constexpr size_t kRunDepth = ByteColumns::kRunDepth;
constexpr int kRunSteps = (INT16_MAX / 127) - (kRunDepth / 4);

// For each lane, the least scale at which values from value(0) to value(depth - 1) fit bytes, and
// their runs the halves of a word.
template <class Tag>
HWY_INLINE hn::Vec<Tag> least_scale(Tag d, size_t depth, const auto& value) {
  auto largest = hn::Set(d, kLeastRange);
  auto heaviest = hn::Zero(d);
  for (size_t first = 0; first < depth; first += kRunDepth) {
    for (const size_t half : {0, 2}) {
      auto sum = hn::Zero(d);
      auto sizes = hn::Zero(d);
#pragma GCC unroll 8
      for (size_t i = 0; i < kRunDepth / 2; ++i) {
        const size_t at = first + half + i / 2 * 4 + i % 2;
        if (at >= depth) break;
        const auto cell = value(at);
        largest = hn::Max(largest, hn::Abs(cell));
        sum = hn::Add(sum, cell);
        sizes = hn::Add(sizes, hn::Abs(cell));
      }
      // Twice the sum of those of the heavier sign.
      heaviest = hn::Max(heaviest, hn::Add(sizes, hn::Abs(sum)));
    }
  }
  return hn::Max(hn::Div(largest, hn::Set(d, INT8_MAX)),
                 hn::Div(heaviest, hn::Set(d, 2 * kRunSteps)));
}

template <class Byte>
void round_to_bytes(const float* values, size_t count, float offset, float scale, Byte* bytes) {
  for_lanes(count, [=, factor = 1 / scale](auto d, size_t i) HWY_ATTR {
    const hn::Rebind<Byte, decltype(d)> narrow;
    const auto level =
        hn::Mul(hn::Sub(hn::LoadU(d, values + i), hn::Set(d, offset)), hn::Set(d, factor));
    hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(level)), narrow, bytes + i);
  });
}

template <size_t Vectors>
void multiply_from(const ByteProduct& product, size_t column) {
  const size_t rows = product.c.rows();
  const size_t columns = product.c.cols();
  for (; column + Vectors * kLanes <= columns; column += Vectors * kLanes) {
    for (size_t row = 0; row < rows; row += kTileRows) multiply_tile<Vectors>(product, row, column);
  }
  if constexpr (Vectors > 1) multiply_from<Vectors / 2>(product, column);
}

}  // namespace

void multiply_bytes(const ByteRows& a, const ByteColumns& b, Eigen::Ref<Matrix>& c, bool adds) {
  multiply_from<kTileVectors>({a, b, c, adds}, 0);
}

void round_rows(const View& values, ByteRows& rows) {
  // In two loops, so that a row's division need not wait for its range.
  constexpr Index kTogether = 4;
  for (Index first = 0; first < values.rows(); first += kTogether) {
    const Index end = std::min(values.rows(), first + kTogether);
    for (Index row = first; row < end; ++row) {
      const auto [least, most] = range_of(values.row(row).data(), values.cols());
      rows.offsets(row) = least;
      rows.scales(row) = std::max(most - least, kLeastRange) / kLargestByte;
    }
    for (Index row = first; row < end; ++row) {
      round_to_bytes(values.row(row).data(), values.cols(), rows.offsets(row), rows.scales(row),
                     rows.bytes.row(row).data());
    }
  }
}

void round_signed_rows(const View& values, SignedRows& rows) {
  for_lanes(values.rows(), [&](auto d, size_t row) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> di;
    const auto starts = hn::Mul(hn::Iota(di, 0), hn::Set(di, values.outerStride()));
    const auto value = [&](size_t at) HWY_ATTR {
      return hn::GatherIndex(d, values.row(row).data() + at, starts);
    };
    hn::StoreU(least_scale(d, values.cols(), value), d, &rows.scales(row));
  });
  for (Index row = 0; row < values.rows(); ++row) {
    round_to_bytes(values.row(row).data(), values.cols(), 0, rows.scales(row),
                   rows.bytes.row(row).data());
  }
}

void round_columns(const View& values, ByteColumns& columns) {
  const size_t depth = values.rows();
  const size_t stride = values.outerStride();
  for_lanes(values.cols(), [&](auto d, size_t column) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> di;
    const float* const top = values.data() + column;
    const auto scale = least_scale(
        d, depth, [&](size_t row) HWY_ATTR { return hn::LoadU(d, top + row * stride); });
    hn::StoreU(scale, d, &columns.scales(column));
    const auto factor = hn::Div(hn::Set(d, 1), scale);
    ByteColumns::Line* const lines = &columns.lines[column / kGroup * columns.depth_words];
    for (size_t first = 0; first < depth; first += 4) {
      auto word = hn::Zero(di);
      for (size_t row = first; row < std::min(depth, first + 4); ++row) {
        const auto level = hn::NearestInt(hn::Mul(hn::LoadU(d, top + row * stride), factor));
        word = hn::Or(word, hn::ShiftLeftSame(hn::And(level, hn::Set(di, 0xFF)),
                                              static_cast<int>(8 * (row - first))));
      }
      hn::StoreU(word, di, &lines[first / 4].words[column % kGroup]);
    }
  });
}

void sum_columns(ByteColumns& columns) {
  const Words d;
  for (Index column = 0; column < columns.sums.size(); column += kLanes) {
    const ByteColumns::Line* const lines = &columns.lines[column / kGroup * columns.depth_words];
    Vector sums = hn::Zero(d);
    for (Index word = 0; word < columns.depth_words; ++word) {
      sums = add_byte_products(sums, hn::Set(d, 0x01010101),
                               hn::Load(d, &lines[word].words[column % kGroup]));
    }
    hn::StoreU(hn::ConvertTo(Floats(), sums), Floats(), &columns.sums(column));
  }
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {
namespace {

Index in_whole_runs(Index depth) {
  return (depth + ByteColumns::kRunDepth - 1) / ByteColumns::kRunDepth * ByteColumns::kRunDepth;
}

void clear(ByteColumns& columns, Index depth, Index count) {
  const Index groups = ByteColumns::padded(count) / ByteColumns::kGroup;
  columns.depth_words = in_whole_runs(depth) / 4;
  columns.lines.assign(groups * columns.depth_words, {});
  for (Row* row : {&columns.scales, &columns.sums, &columns.bias})
    row->setZero(groups * ByteColumns::kGroup);
}

}  // namespace

HWY_EXPORT(multiply_bytes);
HWY_EXPORT(round_rows);
HWY_EXPORT(round_signed_rows);
HWY_EXPORT(round_columns);
HWY_EXPORT(sum_columns);

void ByteRows::resize(Index rows, Index depth) {
  bytes.resize(rows, in_whole_runs(depth));
  bytes.rightCols(bytes.cols() - depth).setZero();
  scales.resize(rows);
  offsets.resize(rows);
}

void ByteRows::assign(const Eigen::Ref<const Matrix>& values) {
  resize(values.rows(), values.cols());
  HWY_DYNAMIC_DISPATCH(round_rows)(values, *this);
}

void SignedRows::assign(const Eigen::Ref<const Matrix>& values) {
  bytes.resize(values.rows(), values.cols());
  scales.resize(values.rows());
  HWY_DYNAMIC_DISPATCH(round_signed_rows)(values, *this);
}

void ByteColumns::assign(const Eigen::Ref<const Matrix>& values) {
  clear(*this, values.rows(), values.cols());
  HWY_DYNAMIC_DISPATCH(round_columns)(values, *this);
  HWY_DYNAMIC_DISPATCH(sum_columns)(*this);
}

void ByteColumns::assign_transposed(const SignedRows& rows) {
  const Index depth = rows.bytes.cols();
  clear(*this, depth, rows.bytes.rows());
  scales.head(rows.scales.size()) = rows.scales;
  for (Index column = 0; column < rows.bytes.rows(); ++column) {
    const int8_t* from = rows.bytes.row(column).data();
    Line* line = &lines[column / kGroup * depth_words];
    for (const Line* end = line + depth / 4; line < end; ++line, from += 4)
      std::memcpy(&line->words[column % kGroup], from, 4);
    if (depth % 4 != 0) std::memcpy(&line->words[column % kGroup], from, depth % 4);
  }
  HWY_DYNAMIC_DISPATCH(sum_columns)(*this);
}

void multiply(const ByteRows& a, const ByteColumns& b, Eigen::Ref<Matrix> c) {
  HWY_DYNAMIC_DISPATCH(multiply_bytes)(a, b, c, false);
}

void add_product(const ByteRows& a, const ByteColumns& b, Eigen::Ref<Matrix> c) {
  HWY_DYNAMIC_DISPATCH(multiply_bytes)(a, b, c, true);
}

}  // namespace scene::kernels
#endif
