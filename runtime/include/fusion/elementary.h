// `sin`, `cos`, `exp` and `log` in kernels, on reals or on vectors of them, in either precision.
//
// SLEEF's functions are within one unit of the last place. Its `finz` ones, which need fused
// multiply-adds, give the same bits at every width, and so do its `cinz` ones.
#pragma once

#include "fusion/simd.h"

namespace fusion::elementary {

// <sleef.h> would bring in <immintrin.h>.
#define FUSION_SLEEF(name, V, family, variant)                                                     \
  [[gnu::const]] V name(V x) noexcept asm("Sleef_" family "_" #name variant);
#define FUSION_WIDTH(name, family, V, of_reals, S, of_singles)                                     \
  FUSION_SLEEF(name, V, family, of_reals) FUSION_SLEEF(name, S, family, of_singles)
#define FUSION_FUSED(name, suffix)                                                                 \
  FUSION_WIDTH(name, "finz", double, "d1_u10purecfma", float, "f1_u10purecfma")                    \
  FUSION_WIDTH(name, "finz", Real2, "d2_u10" suffix, Single4, "f4_u10" suffix)
#define FUSION_AVX2(name)                                                                          \
  FUSION_FUSED(name, "avx2128")                                                                    \
  FUSION_WIDTH(name, "finz", Real4, "d4_u10avx2", Single8, "f8_u10avx2")
#define FUSION_PLAIN(name) FUSION_WIDTH(name, "cinz", double, "d1_u10purec", float, "f1_u10purec")

#if defined(__AVX512F__) && defined(__FMA__)
#define FUSION_VARIANTS(name)                                                                      \
  FUSION_AVX2(name) FUSION_WIDTH(name, "finz", Real8, "d8_u10avx512f", Single16, "f16_u10avx512f")
#elif defined(__AVX2__) && defined(__FMA__)
#define FUSION_VARIANTS(name) FUSION_AVX2(name)
#elif defined(__x86_64__)
#define FUSION_VARIANTS(name)                                                                      \
  FUSION_PLAIN(name) FUSION_WIDTH(name, "cinz", Real2, "d2_u10sse2", Single4, "f4_u10sse2")
#elif defined(__aarch64__)
#define FUSION_VARIANTS(name) FUSION_FUSED(name, "advsimd")
#elif defined(__VSX__)
#define FUSION_VARIANTS(name) FUSION_FUSED(name, "vsx")
#else
#define FUSION_VARIANTS(name) FUSION_PLAIN(name)
#endif

// A vector of any other width goes in halves.
#define FUSION_ELEMENTARY(name)                                                                    \
  FUSION_VARIANTS(name)                                                                            \
  template <simd::Vector V>                                                                        \
  FUSION_INLINE V name(V x) {                                                                      \
    typename simd::Many<simd::Lane<V>, simd::lanes<V> / 2>::Type halves[2];                        \
    __builtin_memcpy(halves, &x, sizeof x);                                                        \
    halves[0] = name(halves[0]);                                                                   \
    halves[1] = name(halves[1]);                                                                   \
    return __builtin_bit_cast(V, halves);                                                          \
  }

FUSION_ELEMENTARY(sin)
FUSION_ELEMENTARY(cos)
FUSION_ELEMENTARY(exp)
FUSION_ELEMENTARY(log)

#undef FUSION_ELEMENTARY
#undef FUSION_VARIANTS
#undef FUSION_PLAIN
#undef FUSION_AVX2
#undef FUSION_FUSED
#undef FUSION_WIDTH
#undef FUSION_SLEEF

} // namespace fusion::elementary
