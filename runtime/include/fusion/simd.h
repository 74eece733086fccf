// Vectors, in the notation that GCC and Clang share, and their way to and from memory.
//
// Builtins stand in for <immintrin.h>, which would double the time to compile a program.
#pragma once

#include "fusion/types.h"

namespace fusion {

// A vector of bools is a vector of ints whose true lanes have every bit set: of `Int`s, or of
// `Short`s in a loop that is wholly in single precision.
using Real2 = double __attribute__((vector_size(16)));
using Real4 = double __attribute__((vector_size(32)));
using Real8 = double __attribute__((vector_size(64)));
using Int2 = Index __attribute__((vector_size(16)));
using Int4 = Index __attribute__((vector_size(32)));
using Int8 = Index __attribute__((vector_size(64)));
using Single2 = float __attribute__((vector_size(8)));
using Single4 = float __attribute__((vector_size(16)));
using Single8 = float __attribute__((vector_size(32)));
using Single16 = float __attribute__((vector_size(64)));
using Short4 = std::int32_t __attribute__((vector_size(16)));
using Short8 = std::int32_t __attribute__((vector_size(32)));
using Short16 = std::int32_t __attribute__((vector_size(64)));

} // namespace fusion

#define FUSION_INLINE [[gnu::always_inline]] inline

namespace fusion::simd {

/// The reals in a cache line. Rows are aligned to it, and streaming stores fill whole ones.
constexpr Index line = 8;

template <class V>
concept Vector = requires(V value) { value[0]; };

/// A scalar has one lane.
template <class V>
auto first_lane(const V &value) {
  if constexpr (Vector<V>)
    return value[0];
  else
    return value;
}

template <class V>
using Lane = decltype(first_lane(V{}));

template <class V>
constexpr int lanes = static_cast<int>(sizeof(V)) / static_cast<int>(sizeof(Lane<V>));

template <class T, int Lanes>
struct Many {
  using Type __attribute__((vector_size(Lanes * sizeof(T)))) = T;
};

template <class T>
struct Many<T, 1> {
  using Type = T;
};

/// As many of `T` as `V` has lanes.
template <class T, class V>
using Like = typename Many<T, lanes<V>>::Type;

template <class T, class V>
FUSION_INLINE Like<T, V> convert(V value) {
  if constexpr (Vector<V>)
    return __builtin_convertvector(value, Like<T, V>);
  else
    return static_cast<T>(value);
}

/// The points by which a row's vector loop moves on.
FUSION_INLINE Index unit_of(Index width, bool stream) {
  return stream && width < line ? line : width;
}

/// Where a row's vector loop starts: at an aligned point, unless the row is too short to gain.
FUSION_INLINE Index first_vector(Index begin, Index end, Index width, bool stream) {
  if (!stream && end - begin < 8 * width)
    return begin;
  const Index aligned = begin + (-begin & (unit_of(width, stream) - 1));
  return aligned < end ? aligned : end;
}

FUSION_INLINE Index end_of_vectors(Index first, Index end, Index width, bool stream) {
  return first + ((end - first) & -unit_of(width, stream));
}

/// Whether it pays to do so many points at one end of a row by a vector that overlaps the others.
FUSION_INLINE bool overlaps(Index points, Index first, Index last, bool stream) {
  return !stream && last > first && points > 1;
}

/// Far enough ahead to cover the memory's latency. An address past the array is harmless.
template <class T>
FUSION_INLINE void prefetch_after(const T *row, Index index) {
  constexpr Index bytes_ahead = 3072;
  __builtin_prefetch(reinterpret_cast<const char *>(row + index) + bytes_ahead);
}

/// The scalar ends of a streamed row go through the cache, and a miss there would hold up every
/// store behind it.
template <class T>
FUSION_INLINE void prefetch_ends(T *row, Index begin, Index end) {
  __builtin_prefetch(row + begin, 1);
  __builtin_prefetch(row + end - 1, 1);
}

template <class V, class T>
FUSION_INLINE Lane<V> lane(T value) {
  if constexpr (sizeof value == sizeof(bool))
    return -static_cast<Lane<V>>(value);
  else
    return value;
}

template <class V, class... Lanes>
FUSION_INLINE V of(Lanes... values) {
  return V{lane<V>(values)...};
}

/// Subtracting zero, unlike adding it, keeps every value's sign.
template <class V, class T>
FUSION_INLINE V splat(T value) {
  return lane<V>(value) - V{};
}

/// For a vector at `point`: true in the lanes before `first`, and in those from `last` on.
template <class V>
FUSION_INLINE V lanes_outside(Index point, Index first, Index last) {
  V numbers{};
#pragma GCC unroll 16
  for (int i = 0; i < lanes<V>; ++i)
    numbers[i] = i;
  return point < first ? numbers < static_cast<Lane<V>>(first - point)
                       : numbers >= static_cast<Lane<V>>(last - point);
}

template <class V, class T>
FUSION_INLINE V load(const T *from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
#if defined(__x86_64__) && !defined(__clang__)
  // GCC would otherwise load the value again for each use, and loads are what limit a stencil.
  if constexpr (sizeof value <= __BIGGEST_ALIGNMENT__)
    asm("" : "+v"(value));
#endif
  return value;
}

template <class V>
FUSION_INLINE V load(const bool *from) {
  V mask{};
  for (int i = 0; i < lanes<V>; ++i)
    mask[i] = -static_cast<Lane<V>>(from[i]);
  return mask;
}

/// Every other real, from the one at `Part`.
template <class V, int Part, class Z>
FUSION_INLINE V load_part(const Z *from) {
  const V low = load<V>(from), high = load<V>(from + lanes<V> / 2);
  if constexpr (lanes<V> == 2)
    return __builtin_shufflevector(low, high, Part, Part + 2);
  else if constexpr (lanes<V> == 4)
    return __builtin_shufflevector(low, high, Part, Part + 2, Part + 4, Part + 6);
  else if constexpr (lanes<V> == 8)
    return __builtin_shufflevector(low, high, Part, Part + 2, Part + 4, Part + 6, Part + 8,
                                   Part + 10, Part + 12, Part + 14);
  else
    return __builtin_shufflevector(low, high, Part, Part + 2, Part + 4, Part + 6, Part + 8,
                                   Part + 10, Part + 12, Part + 14, Part + 16, Part + 18, Part + 20,
                                   Part + 22, Part + 24, Part + 26, Part + 28, Part + 30);
}

template <class V, class Z>
FUSION_INLINE V load_re(const Z *from) {
  return load_part<V, 0>(from);
}

template <class V, class Z>
FUSION_INLINE V load_im(const Z *from) {
  return load_part<V, 1>(from);
}

/// Writes an aligned vector without reading its cache line first, where the processor can.
template <class V>
FUSION_INLINE void store_past_cache(void *to, V value) {
#if __has_builtin(__builtin_nontemporal_store)
  __builtin_nontemporal_store(value, static_cast<V *>(to));
#elif defined(__x86_64__)
  if constexpr (sizeof value == 16)
    __builtin_ia32_movntpd(static_cast<double *>(to), __builtin_bit_cast(Real2, value));
#ifdef __AVX__
  else if constexpr (sizeof value == 32)
    __builtin_ia32_movntpd256(static_cast<double *>(to), __builtin_bit_cast(Real4, value));
#endif
#ifdef __AVX512F__
  else if constexpr (sizeof value == 64)
    __builtin_ia32_movntpd512(static_cast<double *>(to), __builtin_bit_cast(Real8, value));
#endif
  else
    __builtin_memcpy(to, &value, sizeof value);
#else
  __builtin_memcpy(to, &value, sizeof value);
#endif
}

template <class T, class V>
FUSION_INLINE void store(T *to, V value, bool stream = false) {
  if (stream)
    store_past_cache(to, value);
  else
    __builtin_memcpy(to, &value, sizeof value);
}

template <class V>
FUSION_INLINE void store(bool *to, V mask) {
  for (int i = 0; i < lanes<V>; ++i)
    to[i] = mask[i] != 0;
}

/// Half of the lanes, from the one at `From`, as complex numbers.
template <int From, class V>
FUSION_INLINE V interleave(V re, V im) {
  if constexpr (lanes<V> == 2)
    return __builtin_shufflevector(re, im, From, From + 2);
  else if constexpr (lanes<V> == 4)
    return __builtin_shufflevector(re, im, From, From + 4, From + 1, From + 5);
  else if constexpr (lanes<V> == 8)
    return __builtin_shufflevector(re, im, From, From + 8, From + 1, From + 9, From + 2, From + 10,
                                   From + 3, From + 11);
  else
    return __builtin_shufflevector(re, im, From, From + 16, From + 1, From + 17, From + 2,
                                   From + 18, From + 3, From + 19, From + 4, From + 20, From + 5,
                                   From + 21, From + 6, From + 22, From + 7, From + 23);
}

template <class Z, class V>
FUSION_INLINE void store(Z *to, V re, V im, bool stream = false) {
  store(&to[0].re, interleave<0>(re, im), stream);
  store(&to[lanes<V> / 2].re, interleave<lanes<V> / 2>(re, im), stream);
}

} // namespace fusion::simd
