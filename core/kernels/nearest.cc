#include "core/kernels/nearest.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/nearest.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/kernels/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {
namespace {

constexpr size_t kTileQueries = kLanes >= 16 ? 8 : 4;
constexpr size_t kTilePoints = 2 * kLanes;
constexpr int32_t kFarthest = std::numeric_limits<int32_t>::max();

// Up to kTileQueries queries. A short tile repeats its last one.
struct QueryTile {
  QueryTile(std::span<const uint8_t> queries, size_t dimension, size_t first)
      : count(std::min(kTileQueries, queries.size() / dimension - first)) {
    for (size_t q = 0; q < kTileQueries; ++q) {
      rows[q] = &queries[(first + std::min(q, count - 1)) * dimension];
    }
  }

  size_t count;
  const uint8_t* rows[kTileQueries]{};
};

// scores = |point|^2 - 2 query . point, for the kTilePoints points from `first`.
HWY_INLINE void score_tile(const PointIndex& index, const QueryTile& tile, size_t first,
                           Vector (&scores)[kTileQueries][2]) {
  const Words d;
  const PointIndex::PanelRow* panel = index.panel(first);
  const size_t lane = first % PointIndex::kPanel;
#pragma GCC unroll 8
  for (auto& pair : scores) pair[0] = pair[1] = hn::Zero(d);
  for (size_t word = 0; word < index.dimension() / 4; ++word) {
    const Vector low = hn::Load(d, panel[1 + word].words + lane);
    const Vector high = hn::Load(d, panel[1 + word].words + lane + kLanes);
#pragma GCC unroll 8
    for (size_t q = 0; q < kTileQueries; ++q) {
      int32_t bytes = 0;
      std::memcpy(&bytes, tile.rows[q] + 4 * word, sizeof bytes);
      const Vector query = hn::Set(d, bytes);
      scores[q][0] = add_byte_products(scores[q][0], query, low);
      scores[q][1] = add_byte_products(scores[q][1], query, high);
    }
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < 2 * kTileQueries; ++i) {
    Vector& score = scores[i / 2][i % 2];
    score = hn::Sub(hn::Load(d, panel->words + lane + i % 2 * kLanes), hn::Add(score, score));
  }
}

// Gathers candidates unsorted and trims them in bulk, which is cheaper than a heap.
class Shortlist {
 public:
  explicit Shortlist(size_t count) : count_(count) { keys_.reserve(2 * count + kTilePoints); }

  int32_t bound() const { return bound_; }

  void add(int32_t score, size_t point) {
    keys_.push_back(int64_t{score} * kSpan + int64_t(point));
  }

  void trim_if_full() {
    if (keys_.size() >= 2 * count_) trim();
  }

  std::vector<Neighbor> finish() {
    if (keys_.size() > count_) trim();
    std::ranges::sort(keys_);
    std::vector<Neighbor> found(keys_.size());
    for (size_t i = 0; i < found.size(); ++i) {
      found[i] = {score_of(keys_[i]), static_cast<int32_t>(keys_[i] & (kSpan - 1))};
    }
    return found;
  }

 private:
  static constexpr int64_t kSpan = int64_t{1} << 32;
  static int32_t score_of(int64_t key) { return static_cast<int32_t>(key >> 32); }

  // Keeps the count_ least keys. It bisects on the key, since counting has no branch to mispredict.
  void trim() {
    int64_t low = keys_[0];
    int64_t high = keys_[0];
    for (const int64_t key : keys_) {
      low = std::min(low, key);
      high = std::max(high, key);
    }
    while (low < high) {
      const int64_t middle = std::midpoint(low, high);
      size_t within = 0;
      for (const int64_t key : keys_) within += key <= middle ? 1 : 0;
      if (within >= count_) high = middle;
      if (within <= count_) low = middle + 1;
    }
    size_t kept = 0;
    for (const int64_t key : keys_) {
      keys_[kept] = key;
      kept += key <= high ? 1 : 0;
    }
    keys_.resize(kept);
    bound_ = score_of(high);
  }

  size_t count_;
  // Points come in order, so a later one at the bound loses the tie.
  int32_t bound_ = kFarthest;
  std::vector<int64_t> keys_;
};

void scan(const PointIndex& index, const QueryTile& tile, PointRange range,
          std::vector<Shortlist>& lists) {
  const Words d;
  for (size_t first = range.begin - range.begin % kTilePoints; first < range.end;
       first += kTilePoints) {
    Vector scores[kTileQueries][2];
    score_tile(index, tile, first, scores);
    HWY_ALIGN int32_t stored[kTileQueries][kTilePoints];
    unsigned hits = 0;
#pragma GCC unroll 8
    for (size_t q = 0; q < kTileQueries; ++q) {
      hn::Store(scores[q][0], d, stored[q]);
      hn::Store(scores[q][1], d, stored[q] + kLanes);
      const auto closer = hn::Lt(hn::Min(scores[q][0], scores[q][1]), hn::Set(d, lists[q].bound()));
      hits |= (hn::AllFalse(d, closer) ? 0U : 1U) << q;
    }
    for (hits &= (1U << tile.count) - 1; hits != 0; hits &= hits - 1) {
      const size_t q = hwy::Num0BitsBelowLS1Bit_Nonzero32(hits);
      uint64_t closer = 0;
      for (size_t lane = 0; lane < kTilePoints; lane += kLanes) {
        std::array<uint8_t, 8> bits{};
        hn::StoreMaskBits(d, hn::Lt(hn::Load(d, stored[q] + lane), hn::Set(d, lists[q].bound())),
                          bits.data());
        closer |= uint64_t{bits[0] + 256U * bits[1]} << lane;
      }
      for (; closer != 0; closer &= closer - 1) {
        const size_t lane = hwy::Num0BitsBelowLS1Bit_Nonzero64(closer);
        const size_t point = first + lane;
        if (point >= range.begin && point < range.end) lists[q].add(stored[q][lane], point);
      }
      lists[q].trim_if_full();
    }
  }
}

}  // namespace

void find_nearest(const PointIndex& index, std::span<const uint8_t> queries,
                  std::span<int32_t> nearest) {
  const Words d;
  for (size_t query = 0; query < nearest.size(); query += kTileQueries) {
    const QueryTile tile(queries, index.dimension(), query);
    Vector least[kTileQueries];
    Vector where[kTileQueries];
    for (size_t q = 0; q < kTileQueries; ++q) least[q] = where[q] = hn::Set(d, kFarthest);
    Vector points = hn::Iota(d, 0);
    for (size_t first = 0; first < index.size(); first += kTilePoints) {
      Vector scores[kTileQueries][2];
      score_tile(index, tile, first, scores);
#pragma GCC unroll 2
      for (size_t half = 0; half < 2; ++half) {
#pragma GCC unroll 8
        for (size_t q = 0; q < kTileQueries; ++q) {
          where[q] = hn::IfThenElse(hn::Lt(scores[q][half], least[q]), points, where[q]);
          least[q] = hn::Min(least[q], scores[q][half]);
        }
        points = hn::Add(points, hn::Set(d, kLanes));
      }
    }
    for (size_t q = 0; q < tile.count; ++q) {
      const auto best = hn::Eq(least[q], hn::MinOfLanes(d, least[q]));
      nearest[query + q] =
          hn::GetLane(hn::MinOfLanes(d, hn::IfThenElse(best, where[q], hn::Set(d, kFarthest))));
    }
  }
}

// Each distance still lacks its query's squared norm.
void find_neighbors(const PointIndex& index, std::span<const uint8_t> queries, size_t count,
                    PointRange skipped, std::span<std::vector<Neighbor>> neighbors) {
  for (size_t query = 0; query < neighbors.size(); query += kTileQueries) {
    const QueryTile tile(queries, index.dimension(), query);
    std::vector<Shortlist> lists;
    lists.reserve(kTileQueries);
    while (lists.size() < kTileQueries) lists.emplace_back(count);
    scan(index, tile, {0, skipped.begin}, lists);
    scan(index, tile, {skipped.end, index.size()}, lists);
    for (size_t q = 0; q < tile.count; ++q) neighbors[query + q] = lists[q].finish();
  }
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {

HWY_EXPORT(find_nearest);
HWY_EXPORT(find_neighbors);

PointIndex::PointIndex(std::span<const uint8_t> points, size_t dimension)
    : size_(dimension == 0 ? 0 : points.size() / dimension), dimension_(dimension) {
  const size_t panel_rows = 1 + dimension / 4;
  const size_t panels = (size_ + kPanel - 1) / kPanel;
  rows_.resize(panels * panel_rows);
  for (size_t point = 0; point < panels * kPanel; ++point) {
    PanelRow* rows = &rows_[point / kPanel * panel_rows];
    const size_t lane = point % kPanel;
    if (point >= size_) {
      rows->words[lane] = std::numeric_limits<int32_t>::max();  // Padding is never nearest.
      continue;
    }
    const uint8_t* bytes = &points[point * dimension];
    rows->words[lane] = std::inner_product(bytes, bytes + dimension, bytes, 0);
    for (size_t word = 0; word < dimension / 4; ++word) {
      std::memcpy(&rows[1 + word].words[lane], bytes + 4 * word, 4);
    }
  }
}

std::vector<int32_t> PointIndex::nearest(std::span<const uint8_t> queries) const {
  std::vector<int32_t> found(queries.size() / dimension_);
  HWY_DYNAMIC_DISPATCH(find_nearest)(*this, queries, found);
  return found;
}

std::vector<std::vector<Neighbor>> PointIndex::neighbors(std::span<const uint8_t> queries,
                                                         size_t count, PointRange skipped) const {
  std::vector<std::vector<Neighbor>> found(queries.size() / dimension_);
  if (count > 0) HWY_DYNAMIC_DISPATCH(find_neighbors)(*this, queries, count, skipped, found);
  // Not in the kernel, where GCC would sum it with AVX-VNNI: Highway 1.0 allows that for AVX3_DL,
  // but Ice Lake and Zen 4 lack it.
  for (size_t query = 0; query < found.size(); ++query) {
    const uint8_t* row = &queries[query * dimension_];
    const int32_t norm = std::inner_product(row, row + dimension_, row, 0);
    for (Neighbor& neighbor : found[query]) neighbor.squared_distance += norm;
  }
  return found;
}

}  // namespace scene::kernels
#endif
