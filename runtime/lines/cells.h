// The arithmetic of the line kernels, on one line or on a vector of them.
//
// No operation is fused or reordered, so a line gets the same bits from every width of vector.
#pragma once

#include "fusion/simd.h"
#include "lines/vectors.h"

#include <type_traits>

namespace fusion::lines {

/// A complex number in each lane.
template <class V>
struct Pair {
  V re, im;
};

/// `V` is `double` or a vector.
template <class V, bool IsComplex>
using Value = std::conditional_t<IsComplex, Pair<V>, V>;

/// How values of a type lie in memory: the real parts of a group's lanes, then any imaginary parts.
template <class V>
struct Cell {
  using Real = V;
  static constexpr int width = simd::lanes<V>;
  static constexpr Index lanes = width == 1 ? 1 : group_lanes, size = lanes;

  FUSION_INLINE static V load(const double *cell) {
    V value;
    __builtin_memcpy(&value, cell, sizeof value);
    return value;
  }
  FUSION_INLINE static void store(double *cell, const V &value) {
    __builtin_memcpy(cell, &value, sizeof value);
  }
};

template <class V>
struct Cell<Pair<V>> {
  using Real = V;
  static constexpr int width = Cell<V>::width;
  static constexpr Index lanes = Cell<V>::lanes, size = 2 * lanes;

  FUSION_INLINE static Pair<V> load(const double *cell) {
    return {Cell<V>::load(cell), Cell<V>::load(cell + lanes)};
  }
  FUSION_INLINE static void store(double *cell, const Pair<V> &value) {
    Cell<V>::store(cell, value.re);
    Cell<V>::store(cell + lanes, value.im);
  }
};

/// Consecutive cells.
template <class T, class Pointer = double *>
struct Cursor {
  Pointer start;

  FUSION_INLINE T operator[](Index cell) const {
    return Cell<T>::load(start + cell * Cell<T>::size);
  }
  FUSION_INLINE void set(Index cell, const T &value) const {
    Cell<T>::store(start + cell * Cell<T>::size, value);
  }
  FUSION_INLINE Cursor operator+(Index cells) const { return {start + cells * Cell<T>::size}; }
};

template <class T>
concept IsReal = std::is_same_v<T, typename Cell<T>::Real>;

template <class V>
FUSION_INLINE Pair<V> operator+(const Pair<V> &a, const Pair<V> &b) {
  return {a.re + b.re, a.im + b.im};
}

template <class V>
FUSION_INLINE Pair<V> operator-(const Pair<V> &a, const Pair<V> &b) {
  return {a.re - b.re, a.im - b.im};
}

template <IsReal F, class V>
FUSION_INLINE Pair<V> operator*(const F &a, const Pair<V> &b) {
  return {a * b.re, a * b.im};
}

template <class F, class V>
FUSION_INLINE Pair<V> operator*(const Pair<F> &a, const Pair<V> &b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class V>
FUSION_INLINE V larger(const V &a, const V &b) {
  return a > b ? a : b;
}

template <class V>
FUSION_INLINE V real_part(const V &x) {
  return x;
}

template <class V>
FUSION_INLINE V real_part(const Pair<V> &z) {
  return z.re;
}

template <class V>
FUSION_INLINE V size_of(const V &x) {
  return larger(x, -x);
}

/// Within a factor of 1.5 of the modulus, with no square to overflow.
template <class V>
FUSION_INLINE V size_of(const Pair<V> &z) {
  return size_of(z.re) + size_of(z.im);
}

template <class V>
FUSION_INLINE V inverse_of(const V &x) {
  return 1 / x;
}

template <class V>
FUSION_INLINE Pair<V> inverse_of(const Pair<V> &z) {
  const V scale = 1 / size_of(z), re = z.re * scale, im = z.im * scale;
  const V rest = scale / (re * re + im * im);
  return {re * rest, -im * rest};
}

/// `a` in the lanes where `key` has a value, and `b` in the others.
template <class K, class V>
FUSION_INLINE V where_equal(const K &key, double value, const V &a, const V &b) {
  return key == value ? a : b;
}

template <class K, class V>
FUSION_INLINE Pair<V> where_equal(const K &key, double value, const Pair<V> &a, const Pair<V> &b) {
  return {where_equal(key, value, a.re, b.re), where_equal(key, value, a.im, b.im)};
}

template <class V>
FUSION_INLINE double lane_of(const V &value, int lane) {
  if constexpr (Cell<V>::width == 1)
    return value;
  else
    return value[lane];
}

/// A NaN counts as not zero.
template <class V>
FUSION_INLINE bool is_zero(const V &value) {
  bool zero = true;
  for (int lane = 0; lane < Cell<V>::width; ++lane)
    zero &= lane_of(value, lane) == 0;
  return zero;
}

#ifdef __x86_64__
template <class Kernel, class... Arguments>
[[gnu::target("avx512f")]] auto run_512(const Arguments &...arguments) {
  return Kernel::template run<Real8>(arguments...);
}

template <class Kernel, class... Arguments>
[[gnu::target("avx2")]] auto run_256(const Arguments &...arguments) {
  return Kernel::template run<Real4>(arguments...);
}
#endif

/// Calls `Kernel::run<V>`, which is inlined, with a vector of so many bits.
template <class Kernel, class... Arguments>
auto run_wide([[maybe_unused]] int vector_bits, const Arguments &...arguments) {
#ifdef __x86_64__
  if (vector_bits == 512)
    return run_512<Kernel>(arguments...);
  if (vector_bits == 256)
    return run_256<Kernel>(arguments...);
#endif
  return Kernel::template run<Real2>(arguments...);
}

/// The same, but with `double` for groups of one lane.
template <class Kernel, class... Arguments>
auto run_on(int lanes, int vector_bits, const Arguments &...arguments) {
  return lanes == 1 ? Kernel::template run<double>(arguments...)
                    : run_wide<Kernel>(vector_bits, arguments...);
}

} // namespace fusion::lines
