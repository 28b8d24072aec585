#include "core/kernels/expectation.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/expectation.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// This needs hwy/highway.h first.
#include <hwy/cache_control.h>

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kTopicLanes>;
using Words = hn::Rebind<uint32_t, Floats>;
using Halves = hn::Rebind<uint16_t, Floats>;
using Vector = hn::Vec<Floats>;
// A prefetch past the end is harmless.
constexpr size_t kSharesAhead = 1024;
constexpr size_t kLanes = hn::MaxLanes(Floats());

HWY_INLINE Vector load_shares(const uint16_t* shares) {
  return hn::BitCast(Floats(),
                     hn::ShiftLeft<16>(hn::PromoteTo(Words(), hn::Load(Halves(), shares))));
}

// Returns the shares as they were rounded, so that the counts stay their exact sums.
HWY_INLINE Vector store_shares(Vector exact, uint16_t* shares) {
  const auto rounded =
      hn::ShiftRight<16>(hn::Add(hn::BitCast(Words(), exact), hn::Set(Words(), 0x8000)));
  hn::Store(hn::DemoteTo(Halves(), hn::BitCast(hn::Rebind<int32_t, Floats>(), rounded)), Halves(),
            shares);
  return hn::BitCast(Floats(), hn::ShiftLeft<16>(rounded));
}

HWY_INLINE Vector without(const float* counts, Vector taken, Vector shares) {
  return hn::Max(hn::NegMulAdd(taken, shares, hn::Load(Floats(), counts)), hn::Zero(Floats()));
}

template <bool Learns>
HWY_INLINE Vector weigh(const Run& run, size_t pair) {
  const Floats d;
  const uint16_t* shares = run.shares + pair * run.width;
  const float* term = run.terms + run.pairs[pair].term * run.width;
  const float* later =
      run.terms + run.pairs[std::min(pair + 2, run.pairs.size() - 1)].term * run.width;
  float* weights = run.scratch + pair % 2 * run.width;
  const Vector one = hn::Set(d, std::min(1.0F, run.pairs[pair].count));
  const Vector term_prior = hn::Set(d, run.term_prior);
  Vector sum = hn::Zero(d);
  for (size_t k = 0; k < run.width; k += kLanes) {
    if constexpr (Learns) {
      hwy::Prefetch(later + k);
      hwy::Prefetch(shares + kSharesAhead + k);
    }
    const Vector old = load_shares(shares + k);
    const Vector of_term =
        hn::Add(Learns ? without(term + k, one, old) : hn::Load(d, term + k), term_prior);
    const Vector of_document =
        hn::Add(without(run.document + k, one, old), hn::Load(d, run.prior + k));
    const Vector weight = hn::Mul(of_document, hn::Mul(of_term, hn::Load(d, run.scale + k)));
    hn::Store(weight, d, weights + k);
    sum = hn::Add(sum, weight);
  }
  return hn::SumOfLanes(d, sum);
}

template <bool Learns>
HWY_INLINE void move(const Run& run, size_t pair, Vector mass) {
  const Floats d;
  uint16_t* shares = run.shares + pair * run.width;
  float* term = run.terms + run.pairs[pair].term * run.width;
  const float* weights = run.scratch + pair % 2 * run.width;
  const Vector count = hn::Set(d, run.pairs[pair].count);
  const Vector inverse = hn::Set(d, run.stride / hn::GetLane(mass));
  const Vector kept = hn::Set(d, 1 - run.stride);
  for (size_t k = 0; k < run.width; k += kLanes) {
    const Vector old = load_shares(shares + k);
    const Vector moved = hn::MulAdd(hn::Load(d, weights + k), inverse, hn::Mul(kept, old));
    const Vector change = hn::Sub(store_shares(hn::Max(moved, hn::Zero(d)), shares + k), old);
    hn::Store(hn::MulAdd(count, change, hn::Load(d, run.document + k)), d, run.document + k);
    if constexpr (Learns) hn::Store(hn::MulAdd(count, change, hn::Load(d, term + k)), d, term + k);
  }
}

// Each pair is weighed before the last one is moved, or it would wait for that one's sum. `run` is
// a copy, so that the stores cannot alias it.
template <bool Learns>
HWY_INLINE void renew(const Run run, float* masses) {
  if (run.pairs.empty()) return;
  Vector last = weigh<Learns>(run, 0);
  for (size_t pair = 0; pair < run.pairs.size(); ++pair) {
    const Vector mass = last;
    if (pair + 1 < run.pairs.size()) last = weigh<Learns>(run, pair + 1);
    move<Learns>(run, pair, mass);
    masses[pair] = hn::GetLane(mass);
  }
}

}  // namespace

void learn_lanes(const Run& run, float* masses) { renew<true>(run, masses); }

void infer_lanes(const Run& run, float* masses) { renew<false>(run, masses); }

void add_shares_lanes(float weight, const uint16_t* shares, float* counts, size_t width) {
  const Floats d;
  for (size_t k = 0; k < width; k += kLanes) {
    hn::Store(hn::MulAdd(hn::Set(d, weight), load_shares(shares + k), hn::Load(d, counts + k)), d,
              counts + k);
  }
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scene::kernels {

HWY_EXPORT(learn_lanes);
HWY_EXPORT(infer_lanes);
HWY_EXPORT(add_shares_lanes);

void learn_shares(const Run& run, float* masses) { HWY_DYNAMIC_DISPATCH(learn_lanes)(run, masses); }

void infer_shares(const Run& run, float* masses) { HWY_DYNAMIC_DISPATCH(infer_lanes)(run, masses); }

void add_shares(float weight, const uint16_t* shares, std::span<float> counts) {
  HWY_DYNAMIC_DISPATCH(add_shares_lanes)(weight, shares, counts.data(), counts.size());
}

}  // namespace scene::kernels
#endif
