// Vectors of 32 bytes, for loops that are built both for AVX2 and for the baseline processor.
// Neither fuses multiply-adds, so both give the same bits.
#pragma once

#include "fusion/simd.h"

// Clang refuses vectors in calls between functions of different targets, even those it inlines.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define FUSION_CLONED [[gnu::target_clones("avx2", "default")]]
#else
#define FUSION_CLONED
#endif

// These vectors never cross a call.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace fusion::solve::multigrid {

using Float4 = float __attribute__((vector_size(16)));
using Float8 = float __attribute__((vector_size(32)));
using Narrow8 = int __attribute__((vector_size(32)));

template <class V, class T>
FUSION_INLINE V read_as(const T *from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

FUSION_INLINE Real4 read(const double *from) { return read_as<Real4>(from); }
FUSION_INLINE Float8 read(const float *from) { return read_as<Float8>(from); }
FUSION_INLINE Real4 read_wide(const double *from) { return read(from); }
FUSION_INLINE Real4 read_wide(const float *from) {
  return Real4{from[0], from[1], from[2], from[3]};
}

/// `value` in so many lanes, and then `rest`.
FUSION_INLINE Real4 first(Index lanes, const Real4 &value, const Real4 &rest) {
  return Int4{0, 1, 2, 3} < lanes ? value : rest;
}
FUSION_INLINE Float8 first(Index lanes, const Float8 &value, const Float8 &rest) {
  return Narrow8{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int>(lanes) ? value : rest;
}

FUSION_INLINE Real4 magnitude(const Real4 &value) { return value < 0 ? -value : value; }
FUSION_INLINE Real4 sign_of(const Real4 &value) { return value < 0 ? Real4{} - 1 : Real4{} + 1; }
FUSION_INLINE Real4 larger(const Real4 &a, const Real4 &b) { return a > b ? a : b; }
FUSION_INLINE double sum_of(const Real4 &v) { return (v[0] + v[1]) + (v[2] + v[3]); }

} // namespace fusion::solve::multigrid
