// Each processor's instructions for `fma` and `sqrt` of vectors, for which GCC has no notation.
// They are preferred to the templates of `fusion/math.h`, which go lane by lane.
#pragma once

#include "fusion/simd.h"

#ifndef __clang__

#if __ARM_FEATURE_SVE_BITS
#include <arm_sve.h>
#endif

namespace fusion::math {

#define FUSION_FMA(V, formula)                                                                     \
  FUSION_INLINE V fma(V a, V b, V c) { return formula; }
#define FUSION_SQRT(V, formula)                                                                    \
  FUSION_INLINE V sqrt(V a) { return formula; }

#ifdef __SSE2__
FUSION_SQRT(Real2, __builtin_ia32_sqrtpd(a))
FUSION_SQRT(Single4, __builtin_ia32_sqrtps(a))
#endif

#ifdef __AVX__
FUSION_SQRT(Real4, __builtin_ia32_sqrtpd256(a))
FUSION_SQRT(Single8, __builtin_ia32_sqrtps256(a))
#endif

#ifdef __FMA__
FUSION_FMA(Real2, __builtin_ia32_vfmaddpd(a, b, c))
FUSION_FMA(Real4, __builtin_ia32_vfmaddpd256(a, b, c))
FUSION_FMA(Single4, __builtin_ia32_vfmaddps(a, b, c))
FUSION_FMA(Single8, __builtin_ia32_vfmaddps256(a, b, c))
#endif

#ifdef __AVX512F__
// In every lane (-1), and with the current rounding (4).
FUSION_FMA(Real8, __builtin_ia32_vfmaddpd512_mask(a, b, c, -1, 4))
FUSION_FMA(Single16, __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4))
FUSION_SQRT(Real8, __builtin_ia32_sqrtpd512_mask(a, a, -1, 4))
FUSION_SQRT(Single16, __builtin_ia32_sqrtps512_mask(a, a, -1, 4))
#endif

#if __ARM_FEATURE_SVE_BITS
#define FUSION_SVE(T, Sve)                                                                         \
  using Wide##T = simd::Many<T, __ARM_FEATURE_SVE_BITS / 8 / sizeof(T)>::Type;                     \
  FUSION_FMA(Wide##T, svmla_x(svptrue_b8(), Sve(c), Sve(a), Sve(b)))                               \
  FUSION_SQRT(Wide##T, svsqrt_x(svptrue_b8(), Sve(a)))
FUSION_SVE(double, svfloat64_t)
FUSION_SVE(float, svfloat32_t)
#undef FUSION_SVE
#elif defined(__aarch64__)
FUSION_FMA(Real2, __builtin_aarch64_fmav2df(a, b, c))
FUSION_FMA(Single4, __builtin_aarch64_fmav4sf(a, b, c))
FUSION_SQRT(Real2, __builtin_aarch64_sqrtv2df(a))
FUSION_SQRT(Single4, __builtin_aarch64_sqrtv4sf(a))
#endif

#ifdef __VSX__
FUSION_FMA(Real2, __builtin_vsx_xvmadddp(a, b, c))
FUSION_FMA(Single4, __builtin_vsx_xvmaddsp(a, b, c))
FUSION_SQRT(Real2, __builtin_vsx_xvsqrtdp(a))
FUSION_SQRT(Single4, __builtin_vsx_xvsqrtsp(a))
#endif

#undef FUSION_FMA
#undef FUSION_SQRT

} // namespace fusion::math

#endif
