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
// Without VNNI two products are summed in 16 bits, which a larger unsigned byte would overflow.
constexpr int kLargestByte = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 ? 127 : 255;

// sum + the dot product of each word's four bytes, which are unsigned in a and signed in b. Highway
// has no such operation before 1.0.5.
HWY_INLINE Vector add_byte_products(Vector sum, Vector a, Vector b) {
#if HWY_TARGET == HWY_AVX3_DL
  // In assembly, because GCC 12 copies the sum before and after the intrinsic.
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#elif HWY_TARGET == HWY_AVX3
  return sum + Vector{_mm512_madd_epi16(_mm512_maddubs_epi16(a.raw, b.raw), _mm512_set1_epi16(1))};
#elif HWY_TARGET == HWY_AVX2
  return sum + Vector{_mm256_madd_epi16(_mm256_maddubs_epi16(a.raw, b.raw), _mm256_set1_epi16(1))};
#else
  const Vector byte = hn::Set(Words(), 0xFF);
  for (int shift = 0; shift < 32; shift += 8) {
    sum = hn::Add(sum, hn::Mul(hn::And(hn::ShiftRightSame(a, shift), byte),
                               hn::ShiftRight<24>(hn::ShiftLeftSame(b, 24 - shift))));
  }
  return sum;
#endif
}

}  // namespace scene::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
