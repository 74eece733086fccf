// Interpolation along whole axes: `interp` of the language.
//
// Every interpolant is a sum of `degree + 1` neighbouring *coefficients*, with weights that depend
// only on the position within a cell. Whatever is special at an end, be it a period, a not-a-knot
// condition or a stencil that moves inward, is in the coefficients: there are `degree / 2` more of
// them before the first point, and one more than that after the last.
#pragma once

#include "fusion/math.h"
#include "fusion/sweep.h"

namespace fusion {

enum class Interpolant : std::uint8_t { spline, lagrange };

constexpr int most_taps = 8;

/// An interpolant along the whole or half points of one axis.
class Scheme {
public:
  virtual ~Scheme() = default;

  // These two are steps of `Slices`. The tile has the target's dimensions, and all of the axis. The
  // source has some of them, in any order, and may be the target. Both are real, or both complex,
  // in either precision.

  /// Turns lines of values into coefficients.
  virtual void fit(const Tile &tile, const Array &target, const Array &source) const = 0;
  /// Evaluates each line at its own coordinates plus a distance, which lacks the axis.
  virtual void displace(const Tile &tile, const Array &target, const Array &source,
                        const Array &distance) const = 0;

  double start = 0, scale = 1; ///< A position is `(position - start) * scale` points along.
  double points = 0, inverse_points = 0;
  int taps = 0;
};

/// The caller has checked the degree, and that the axis is long enough. The result lasts for the
/// run.
const Scheme &scheme_of(Context &context, Interpolant interpolant, Index degree, int axis,
                        Points points);

/// Gives `value`, which is a sample of the coefficients, unless a dry run has skipped them.
double vetted(Context &context, const Array &coefficients, double value);

namespace interp {

// Each template below takes a real or a vector of them, and gives the same bits in every lane.

template <class V>
using IndexLike = simd::Like<Index, V>;

template <class V>
FUSION_INLINE V multiply_add(V a, V b, V c) {
#ifdef __FP_FAST_FMA
  return math::fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// Those of a spline add up to the factorial of its degree; its coefficients make up for that.
template <Interpolant Kind, int Taps, class V>
FUSION_INLINE void weigh(V t, V *weights) {
  if constexpr (Kind == Interpolant::spline && Taps == 4) {
    const V s = 1 - t, tt = t * t, ss = s * s;
    weights[0] = ss * s;
    weights[1] = 4 + tt * (3 * t - 6);
    weights[2] = 4 + ss * (3 * s - 6);
    weights[3] = tt * t;
  } else if constexpr (Kind == Interpolant::spline) {
    // The recurrence of Cox and de Boor.
    weights[0] = V{} + 1;
#pragma GCC unroll 8
    for (int order = 1; order < Taps; ++order) {
      weights[order] = t * weights[order - 1];
#pragma GCC unroll 8
      for (int j = order - 1; j > 0; --j)
        weights[j] = (t + (order - j)) * weights[j - 1] + ((j + 1) - t) * weights[j];
      weights[0] *= 1 - t;
    }
  } else {
    constexpr double factorials[] = {1, 1, 2, 6, 24, 120, 720, 5040};
    constexpr int before = Taps / 2 - 1;
    V product = V{} + 1;
#pragma GCC unroll 8
    for (int j = 0; j < Taps; product *= t - (j++ - before))
      weights[j] = product * (1 / (factorials[j] * factorials[Taps - 1 - j]));
    product = V{} + 1;
#pragma GCC unroll 8
    for (int j = Taps - 1; j >= 0; product *= (j-- - before) - t)
      weights[j] *= product;
  }
}

/// Calls `action.operator()<Taps>()`, with the template's number unless that is 0.
template <int Taps, class Action>
FUSION_INLINE auto with_taps(int taps, const Action &action) {
  if constexpr (Taps > 0)
    return action.template operator()<Taps>();
  else
    return taps == 2   ? action.template operator()<2>()
           : taps == 4 ? action.template operator()<4>()
           : taps == 6 ? action.template operator()<6>()
                       : action.template operator()<8>();
}

/// Where a position lies along one axis. `Taps` is 0 if only the run knows the degree.
template <int Taps, class V>
struct Foot {
  V weights[Taps > 0 ? Taps : most_taps];
  IndexLike<V> first; ///< The coefficient that the first weight is for.
  int taps;

  /// A foot that is the same in all lanes may be a scalar one.
  FUSION_INLINE double weight(int tap, int lane) const {
    if constexpr (simd::lanes<V> == 1)
      return weights[tap];
    else
      return weights[tap][lane];
  }
};

/// Adding this leaves a real's nearest whole number in its low bits.
constexpr double rounder = 0x1.8p52;

/// The position wraps, or else is clamped. One that is no number has weights that are none, and
/// like any other it stays among the coefficients.
template <Interpolant Kind, int Taps, bool Wraps, class V>
FUSION_INLINE Foot<Taps, V> locate(V position, const Scheme &scheme) {
  const V zero{}, last = zero + (scheme.points - (Wraps ? 1 : 2));
  V at = (position - scheme.start) * scheme.scale;
  if constexpr (Wraps)
    at -= scheme.points * ((at * scheme.inverse_points - 0.5 + rounder) - rounder);
  V cell = at - 0.5;
  at = at < zero ? zero : at;
  at = at > last + 1 ? last + 1 : at;
  cell = cell > zero ? cell : zero;
  cell = (cell < last ? cell : last) + rounder;

  Foot<Taps, V> foot; // NOLINT(cppcoreguidelines-pro-type-member-init): `weigh` fills it.
  foot.taps = Taps > 0 ? Taps : scheme.taps;
  foot.first = __builtin_bit_cast(IndexLike<V>, cell) -
               (__builtin_bit_cast(Index, rounder) + foot.taps / 2 - 1);
  with_taps<Taps>(foot.taps, [&]<int Count>() __attribute__((always_inline)) {
    weigh<Kind, Count>(at - (cell - rounder), foot.weights);
  });
  return foot;
}

/// Four neighbouring coefficients, or one part of each.
template <int Part, class T>
FUSION_INLINE Real4 four_of(const T *first) {
  if constexpr (requires { first->re; }) {
    return math::to_real(simd::load_part<simd::Like<decltype(first->re), Real4>, Part>(first));
  } else {
    simd::Like<T, Real4> values;
    __builtin_memcpy(&values, first, sizeof values);
    return math::to_real(values);
  }
}

/// For one lane, sums four columns of coefficients along all axes but the last.
template <int Part, int Taps, class T, class First, class... Rest>
FUSION_INLINE Real4 columns(const T *corner, const Index *strides, int lane, const First &foot,
                            const Rest &...rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return four_of<Part>(corner);
  } else {
    const auto term = [&](int tap) __attribute__((always_inline)) {
      return columns<Part, Taps>(corner + tap * *strides, strides + 1, lane, rest...);
    };
    Real4 sum = term(0) * foot.weight(0, lane);
    const auto add = [&](int tap) __attribute__((always_inline)) {
      sum = multiply_add(term(tap), simd::splat<Real4>(foot.weight(tap, lane)), sum);
    };
    if constexpr (sizeof...(Rest) <= (Taps > 4 ? 1 : 2)) {
#pragma GCC unroll 8
      for (int tap = 1; tap < Taps; ++tap)
        add(tap);
    } else {
#pragma GCC unroll 1
      for (int tap = 1; tap < Taps; ++tap)
        add(tap);
    }
    return sum;
  }
}

/// From four columns for each lane, makes a vector for each column.
template <class V>
FUSION_INLINE void by_column(const Real4 *rows, V *columns) {
  if constexpr (simd::lanes<V> == 1) {
    __builtin_memcpy(columns, rows, sizeof *rows);
  } else if constexpr (simd::lanes<V> == 2) {
    for (int j = 0; j < 4; ++j)
      columns[j] = V{rows[0][j], rows[1][j]};
  } else if constexpr (simd::lanes<V> == 4) {
#pragma GCC unroll 2
    for (int j = 0; j < 2; ++j) {
      const V a = __builtin_shufflevector(rows[j], rows[j + 2], 0, 1, 4, 5),
              b = __builtin_shufflevector(rows[j], rows[j + 2], 2, 3, 6, 7);
      columns[j] = a;
      columns[j + 2] = b;
    }
#pragma GCC unroll 2
    for (int j = 0; j < 4; j += 2) {
      const V a = columns[j], b = columns[j + 1];
      columns[j] = __builtin_shufflevector(a, b, 0, 4, 2, 6);
      columns[j + 1] = __builtin_shufflevector(a, b, 1, 5, 3, 7);
    }
  } else {
    V pairs[4];
#pragma GCC unroll 4
    for (int j = 0; j < 4; ++j)
      pairs[j] = __builtin_shufflevector(rows[2 * j], rows[2 * j + 1], 0, 1, 2, 3, 4, 5, 6, 7);
    V halves[4];
#pragma GCC unroll 2
    for (int j = 0; j < 4; j += 2) {
      halves[j] = __builtin_shufflevector(pairs[j], pairs[j + 1], 0, 4, 8, 12, 1, 5, 9, 13);
      halves[j + 1] = __builtin_shufflevector(pairs[j], pairs[j + 1], 2, 6, 10, 14, 3, 7, 11, 15);
    }
#pragma GCC unroll 2
    for (int j = 0; j < 2; ++j) {
      columns[2 * j] = __builtin_shufflevector(halves[j], halves[j + 2], 0, 1, 2, 3, 8, 9, 10, 11);
      columns[2 * j + 1] =
          __builtin_shufflevector(halves[j], halves[j + 2], 4, 5, 6, 7, 12, 13, 14, 15);
    }
  }
}

template <class First, class... Rest>
FUSION_INLINE const auto &last_of(const First &first, const Rest &...rest) {
  if constexpr (sizeof...(Rest) == 0)
    return first; // NOLINT(bugprone-return-const-ref-from-parameter): the caller holds the feet.
  else
    return last_of(rest...);
}

template <int Part, int Taps, class I, class T, class... Feet>
FUSION_INLINE auto sample_with(I offset, const T *coefficients, const Index *strides,
                               const Feet &...feet) {
  using V = simd::Like<double, I>;
  constexpr int lanes = simd::lanes<I>, count = sizeof...(Feet);
  const auto &last = last_of(feet...);
  int dim = 0;
  ((offset += ++dim < count ? feet.first * strides[dim - 1] : feet.first), ...);
  Index corners[lanes];
  __builtin_memcpy(corners, &offset, sizeof offset);
#ifndef __clang__
  // Loading a lane is cheaper than taking it out of a register.
  if constexpr (lanes > 1)
    asm("" : "+m"(corners));
#endif
  V sum{};
#pragma GCC unroll 2
  for (int first = 0; first < Taps; first += 4) {
    Real4 rows[lanes];
    const auto fill = [&](int lane) __attribute__((always_inline)) {
      rows[lane] =
          columns<Part, Taps>(coefficients + corners[lane] + first, strides, lane, feet...);
    };
    if constexpr (count <= (Taps > 4 ? 1 : 2)) {
#pragma GCC unroll 8
      for (int lane = 0; lane < lanes; ++lane)
        fill(lane);
    } else {
#pragma GCC unroll 1
      for (int lane = 0; lane < lanes; ++lane)
        fill(lane);
    }
    V values[4];
    by_column(rows, values);
    const int width = Taps - first < 4 ? Taps - first : 4;
#pragma GCC unroll 4
    for (int j = 0; j < width; ++j) {
      const V weight = last.weights[first + j] - V{};
      sum = first + j == 0 ? values[j] * weight : multiply_add(values[j], weight, sum);
    }
  }
  return sum;
}

/// One part of the interpolant at some feet. `offset` leads from the origin of the coefficients to
/// the point of their other axes. The feet are in the order of storage, and `strides` are those of
/// all but the last. It may load up to two coefficients past those that count.
template <int Part, class I, class T, int Taps, class V, class... Feet>
FUSION_INLINE auto sample(I offset, const T *coefficients, Items<Index> strides,
                          const Foot<Taps, V> &foot, const Feet &...feet) {
  return with_taps<Taps>(foot.taps, [&]<int Count>() __attribute__((always_inline)) {
    return sample_with<Part, Count>(offset, coefficients, strides.begin(), foot, feet...);
  });
}

} // namespace interp
} // namespace fusion
