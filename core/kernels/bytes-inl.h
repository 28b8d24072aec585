// Included once for each instruction set, after hwy/highway.h; hence the toggling guard.
#if defined(SCENE_KERNELS_BYTES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SCENE_KERNELS_BYTES_INL_H
#undef SCENE_KERNELS_BYTES_INL_H
#else
#define SCENE_KERNELS_BYTES_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scene::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<int32_t, 16>;
using Vector = hn::Vec<Words>;

constexpr size_t kLanes = hn::MaxLanes(Words());

// Sums of the dot product of each word's four bytes, which are unsigned in a and signed in b.
// Highway has no such operation before 1.0.5. Up to kRunWords of them make a run: open_run begins
// one for a sum, and close_run gives that sum with the run in it.
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
// Without VNNI a run is summed in the halves of a word, which a larger byte would overflow.
constexpr int kLargestByte = 127;
constexpr size_t kRunWords = 4;
using Halves = hn::Repartition<int16_t, Words>;

HWY_INLINE Vector open_run(Vector /*sum*/) { return hn::Zero(Words()); }

HWY_INLINE Vector add_to_run(Vector run, Vector a, Vector b) {
#if HWY_TARGET == HWY_AVX3
  const hn::Vec<Halves> pairs{_mm512_maddubs_epi16(a.raw, b.raw)};
#else
  const hn::Vec<Halves> pairs{_mm256_maddubs_epi16(a.raw, b.raw)};
#endif
  run = hn::BitCast(Words(), hn::Add(hn::BitCast(Halves(), run), pairs));
  // Keeps the compiler from putting off the additions, for which it has too few registers.
  asm("" : "+v"(run.raw));
  return run;
}

HWY_INLINE Vector close_run(Vector sum, Vector run) {
#if HWY_TARGET == HWY_AVX3
  return sum + Vector{_mm512_madd_epi16(run.raw, _mm512_set1_epi16(1))};
#else
  return sum + Vector{_mm256_madd_epi16(run.raw, _mm256_set1_epi16(1))};
#endif
}
#else
constexpr int kLargestByte = 255;
constexpr size_t kRunWords = 1;

HWY_INLINE Vector open_run(Vector sum) { return sum; }

HWY_INLINE Vector add_to_run(Vector run, Vector a, Vector b) {
#if HWY_TARGET == HWY_AVX3_DL
  // In assembly, because Highway 1.0 compiles this target without the intrinsic.
  asm("vpdpbusd %2, %1, %0" : "+v"(run.raw) : "v"(a.raw), "v"(b.raw));
#else
  const Vector byte = hn::Set(Words(), 0xFF);
  for (int shift = 0; shift < 32; shift += 8) {
    run = hn::Add(run, hn::Mul(hn::And(hn::ShiftRightSame(a, shift), byte),
                               hn::ShiftRight<24>(hn::ShiftLeftSame(b, 24 - shift))));
  }
#endif
  return run;
}

HWY_INLINE Vector close_run(Vector /*sum*/, Vector run) { return run; }
#endif

// A run of one word, which no signed bytes overflow.
HWY_INLINE Vector add_byte_products(Vector sum, Vector a, Vector b) {
  return close_run(sum, add_to_run(open_run(sum), a, b));
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
