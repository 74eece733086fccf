// The language's pointwise functions, under its own names. Each gives some value for any input.
//
// A template takes a scalar or a vector, and gives the same bits in each lane as for the scalar.
#pragma once

#include "fusion/instructions.h"
#include "fusion/library.h"

namespace fusion::math {

constexpr double infinity = __builtin_inf();
constexpr double not_a_number = __builtin_nan("");

//===- On scalars and vectors
//-------------------------------------------------------------------===//

template <class T>
FUSION_INLINE auto bits(T value) {
  if constexpr (sizeof(simd::Lane<T>) == sizeof(float))
    return __builtin_bit_cast(simd::Like<std::uint32_t, T>, value);
  else
    return __builtin_bit_cast(simd::Like<std::uint64_t, T>, value);
}

// Ints wrap.
template <class T>
FUSION_INLINE T add(T a, T b) {
  return __builtin_bit_cast(T, bits(a) + bits(b));
}
template <class T>
FUSION_INLINE T sub(T a, T b) {
  return __builtin_bit_cast(T, bits(a) - bits(b));
}
template <class T>
FUSION_INLINE T mul(T a, T b) {
  return __builtin_bit_cast(T, bits(a) * bits(b));
}

// A NaN in either place is kept.
template <class T>
FUSION_INLINE T max(T a, T b) {
  const T same = a;
  return a != same ? a : (a > b ? a : b);
}
template <class T>
FUSION_INLINE T min(T a, T b) {
  const T same = a;
  return a != same ? a : (a < b ? a : b);
}

template <class T>
FUSION_INLINE auto to_real(T value) {
  return simd::convert<double>(value);
}

template <class T>
FUSION_INLINE auto to_single(T value) {
  return simd::convert<float>(value);
}

template <class T>
FUSION_INLINE T abs(T value) {
  return __builtin_bit_cast(T, bits(value) & (~simd::Lane<decltype(bits(value))>{0} >> 1U));
}

FUSION_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
FUSION_INLINE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
FUSION_INLINE double sqrt(double value) { return __builtin_sqrt(value); }
FUSION_INLINE float sqrt(float value) { return __builtin_sqrtf(value); }

template <simd::Vector V>
FUSION_INLINE V fma(V a, V b, V c) {
#if __has_builtin(__builtin_elementwise_fma)
  return __builtin_elementwise_fma(a, b, c);
#else
#pragma GCC unroll 16
  for (int i = 0; i < simd::lanes<V>; ++i)
    a[i] = fma(a[i], b[i], c[i]);
  return a;
#endif
}

template <simd::Vector V>
FUSION_INLINE V sqrt(V value) {
#if __has_builtin(__builtin_elementwise_sqrt)
  return __builtin_elementwise_sqrt(value);
#else
#pragma GCC unroll 16
  for (int i = 0; i < simd::lanes<V>; ++i)
    value[i] = sqrt(value[i]);
  return value;
#endif
}

//===- On ints
//----------------------------------------------------------------------------------===//

/// Division by zero gives 0.
inline Index floor_div(Index a, Index b) {
  if (b == 0 || b == -1)
    return mul(a, b);
  return a / b - static_cast<Index>(a % b != 0 && (a < 0) != (b < 0));
}

inline Index mod(Index a, Index b) { return b == 0 ? 0 : sub(a, mul(floor_div(a, b), b)); }

/// `exponent` is not negative.
Index pow(Index base, Index exponent);
bool pow_overflows(Index base, Index exponent);

inline bool add_overflows(Index a, Index b) { return __builtin_add_overflow(a, b, &a); }
inline bool sub_overflows(Index a, Index b) { return __builtin_sub_overflow(a, b, &a); }
inline bool mul_overflows(Index a, Index b) { return __builtin_mul_overflow(a, b, &a); }

/// One round of `noise`: SplitMix64, at a place in the sequence that starts from `state`.
inline Index hash(Index state, Index place) {
  std::uint64_t z = bits(state) + (bits(place) + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EB;
  return static_cast<Index>(z ^ (z >> 31U));
}

/// A hash as a real in [-1, 1).
inline double unit(Index state) {
  return to_real(static_cast<Index>(bits(state) >> 11U)) * 0x1p-52 - 1;
}

//===- On reals
//---------------------------------------------------------------------------------===//

/// A whole number that does not fit gives 0.
inline Index to_int(double whole) { return abs(whole) < 0x1p63 ? static_cast<Index>(whole) : 0; }
inline Index floor(double x) { return to_int(__builtin_floor(x)); }
inline Index ceil(double x) { return to_int(__builtin_ceil(x)); }
inline Index round(double x) { return to_int(__builtin_round(x)); }

FUSION_INLINE double arg(double x) { return atan2(0.0, x); }

/// The remainder has the sign of `b`.
double mod(double a, double b);
double j0(double x);
double j1(double x);
double i0(double x);
double i0e(double x);

//===- On complex numbers
//-----------------------------------------------------------------------===//

FUSION_INLINE double abs(Complex z) { return hypot(z.re, z.im); }
FUSION_INLINE double arg(Complex z) { return atan2(z.im, z.re); }

Complex sin(Complex z);
Complex cos(Complex z);
Complex tan(Complex z);
Complex asin(Complex z);
Complex acos(Complex z);
Complex atan(Complex z);
Complex sinh(Complex z);
Complex cosh(Complex z);
Complex tanh(Complex z);
Complex exp(Complex z);
Complex log(Complex z);
Complex log10(Complex z);
Complex sqrt(Complex z);
Complex pow(Complex base, Complex exponent);

} // namespace fusion::math
