// `sin`, `cos`, `exp` and `log` in kernels, on reals or on vectors of them.
//
// SLEEF's `finz` functions are within one unit of the last place, and give the same bits at every
// width. Where the target has none, each lane calls the C library.
#pragma once

#include "fusion/library.h"
#include "fusion/simd.h"

namespace fusion::elementary {

// <sleef.h> would bring in <immintrin.h>.
#define FUSION_SLEEF(name, V, variant)                                                             \
  [[gnu::const]] V name(V x) noexcept asm("Sleef_finz_" #name variant);

#if defined(__AVX512F__)
#define FUSION_WIDEST(name) FUSION_SLEEF(name, Real8, "d8_u10avx512f")
#else
#define FUSION_WIDEST(name) FUSION_SLEEF(name, Real4, "d4_u10avx2")
#endif

#if defined(__AVX2__) && defined(__FMA__)
#define FUSION_ELEMENTARY(name) FUSION_SLEEF(name, double, "d1_u10purecfma") FUSION_WIDEST(name)
#else
#define FUSION_ELEMENTARY(name)                                                                    \
  using math::name;                                                                                \
  template <class V>                                                                               \
  FUSION_INLINE V name(V x) {                                                                      \
    for (int lane = 0; lane < simd::lanes<V>; ++lane)                                              \
      x[lane] = math::name(x[lane]);                                                               \
    return x;                                                                                      \
  }
#endif

FUSION_ELEMENTARY(sin)
FUSION_ELEMENTARY(cos)
FUSION_ELEMENTARY(exp)
FUSION_ELEMENTARY(log)

#undef FUSION_ELEMENTARY
#undef FUSION_WIDEST
#undef FUSION_SLEEF

} // namespace fusion::elementary
