// Included once for each instruction set, after hwy/highway.h; hence the toggling guard.
#if defined(SCENE_KERNELS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SCENE_KERNELS_LANES_INL_H
#undef SCENE_KERNELS_LANES_INL_H
#else
#define SCENE_KERNELS_LANES_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Calls body(d, i) for whole vectors that cover [first, count): the widest, then narrower ones, so
// that nothing is touched past the end.
template <size_t Widest = 16, class Body>
HWY_INLINE void for_lanes(size_t count, const Body& body, size_t first = 0) {
  const hn::CappedTag<float, Widest> d;
  for (; first + hn::Lanes(d) <= count; first += hn::Lanes(d)) body(d, first);
  if constexpr (Widest > 1) {
    if (first < count) for_lanes<(Widest + 3) / 4>(count, body, first);
  }
}

// The sum over [0, count) of the vectors that term(d, i) returns.
template <size_t Widest = 16, class Term>
HWY_INLINE float sum_lanes(size_t count, const Term& term, size_t first = 0) {
  const hn::CappedTag<float, Widest> d;
  auto sums = hn::Zero(d);
  const size_t end = count - (count - first) % hn::Lanes(d);
  for (; first < end; first += hn::Lanes(d)) sums = hn::Add(sums, term(d, first));
  float sum = hn::GetLane(hn::SumOfLanes(d, sums));
  if constexpr (Widest > 1) {
    if (first < count) sum += sum_lanes<(Widest + 3) / 4>(count, term, first);
  }
  return sum;
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
