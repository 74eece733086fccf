// The little arithmetic that the runtime does on elements.
#pragma once

#include "fusion/types.h"

#include <cmath>
#include <limits>
#include <type_traits>

namespace fusion {

// Ints wrap, as they do in kernels.
inline bool plus(bool a, bool b) { return a || b; }
inline Index plus(Index a, Index b) { return static_cast<Index>(std::uint64_t{0} + a + b); }
inline double plus(double a, double b) { return a + b; }
inline Complex plus(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }

template <class T>
T neutral(Combiner combiner) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_same_v<T, double>) {
    if (combiner != Combiner::sum)
      return combiner == Combiner::max ? -Limits::infinity() : Limits::infinity();
  } else if constexpr (std::is_integral_v<T>) {
    if (combiner != Combiner::sum)
      return combiner == Combiner::max ? Limits::min() : Limits::max();
  }
  return T{};
}

/// `max` and `min` keep a NaN. Complex numbers are only summed.
template <class T>
T combined(Combiner combiner, T a, T b) {
  if constexpr (std::is_arithmetic_v<T>)
    if (combiner != Combiner::sum)
      return std::isnan(a) || (combiner == Combiner::max ? a > b : a < b) ? a : b;
  return plus(a, b);
}

} // namespace fusion
