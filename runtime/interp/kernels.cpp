#include "interp/kernels.h"

#include "lines/cells.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace fusion::interp {
namespace {

using lines::Cell;

/// Some vectors of each row, side by side.
template <class V>
struct Strip {
  static constexpr int ways = simd::lanes<V> == 1 ? 1 : 4, width = simd::lanes<V>;

  double *start;
  Index step;

  FUSION_INLINE V at(Index row, int way) const {
    return Cell<V>::load(start + row * step + way * width);
  }
  FUSION_INLINE void set(Index row, int way, const V &value) const {
    Cell<V>::store(start + row * step + way * width, value);
  }

  FUSION_INLINE void apply(const std::vector<Stencil> &stencils, const Strip &source,
                           Index row) const {
    for (const Stencil &stencil : stencils) {
      V sums[ways] = {};
      for (const auto [from, weight] : stencil.taps)
#pragma GCC unroll 4
        for (int way = 0; way < ways; ++way)
          sums[way] += weight * source.at(from, way);
#pragma GCC unroll 4
      for (int way = 0; way < ways; ++way)
        set(row, way, sums[way]);
      ++row;
    }
  }

  /// Each row waits only for the one before it, which comes from a register.
  template <int Reach, int Direction>
  FUSION_INLINE void recur(const Recipe &recipe, const Strip &source, Index first,
                           Index count) const {
    const double gain = recipe.gain, near = recipe.feedback[0], far = recipe.feedback[Reach - 1];
    V last[ways];
#pragma GCC unroll 4
    for (int way = 0; way < ways; ++way)
      last[way] = at(first - Direction, way);
    for (Index row = first; row != first + Direction * count; row += Direction)
#pragma GCC unroll 4
      for (int way = 0; way < ways; ++way) {
        V value = Direction > 0 ? gain * source.at(row, way) : at(row, way);
        if constexpr (Reach == 2)
          value += far * at(row - 2 * Direction, way);
        set(row, way, last[way] = value + near * last[way]);
      }
  }

  FUSION_INLINE void fit(const Recipe &recipe, const Strip &values) const {
    const Index n = recipe.points, reach = recipe.reach;
    apply(recipe.before, values, -reach);
    if (recipe.recurs)
      reach == 1 ? recur<1, 1>(recipe, values, 0, n) : recur<2, 1>(recipe, values, 0, n);
    for (Index row = 0; !recipe.recurs && values.start != start && row < n; ++row)
#pragma GCC unroll 4
      for (int way = 0; way < ways; ++way)
        set(row, way, values.at(row, way));
    apply(recipe.after, *this, n);
    if (recipe.recurs)
      reach == 1 ? recur<1, -1>(recipe, *this, n - 1, n + 1)
                 : recur<2, -1>(recipe, *this, n - 1, n + 2);
#pragma GCC unroll 4
    for (int way = 0; way < ways; ++way)
      set(n + reach, way, at(recipe.last_like, way));
  }
};

/// Displaces one vector of lines. Their whole cells may differ, so each lane's coefficients are
/// first moved into step with the others', by one blend for each bit of the difference.
template <class V>
class Mover {
public:
  FUSION_INLINE Mover(const Recipe &recipe, const Displacement &how, Strip<V> column,
                      Strip<V> results, const double *distances)
      : n(recipe.points), reach(recipe.reach), wraps(how.wraps), column(column), results(results),
        aligned{how.scratch, width}, distance(Cell<V>::load(distances)) {
    const auto points = static_cast<double>(n);
    const V zero{}, limit = zero + points;
    V turns{};
    if (wraps) {
      const double inverse = 1 / points;
      // The nearest to the first lane's, which keeps neighbours close.
      const V reduced = distance - points * nearest(distance * inverse);
      const double first = lines::lane_of(reduced, 0);
      turns = points * nearest((reduced - (first == first ? first : 0)) * inverse);
      distance = reduced;
    }
    distance = distance < -limit ? -limit : distance;
    distance = distance > limit ? limit : distance;
    cell = nearest(distance - 0.5);
    fraction = distance - cell;
    cell -= turns;
    cell = cell > -limit ? cell : -limit;
    cell = cell < limit ? cell : limit;
    least = most = static_cast<Index>(lines::lane_of(cell, 0));
#pragma GCC unroll 8
    for (int lane = 1; lane < width; ++lane) {
      least = std::min(least, static_cast<Index>(lines::lane_of(cell, lane)));
      most = std::max(most, static_cast<Index>(lines::lane_of(cell, lane)));
    }
  }

  /// `ends` are the values of the first and the last point.
  template <int Taps>
  FUSION_INLINE void run(Interpolant interpolant, const V *ends, Upcoming next) const {
    align();
    V weights[Taps], window[Taps];
    if (interpolant == Interpolant::spline)
      weigh<Interpolant::spline, Taps>(fraction, weights);
    else
      weigh<Interpolant::lagrange, Taps>(fraction, weights);
#pragma GCC unroll 8
    for (int j = 1; j < Taps; ++j)
      window[j] = aligned.at(j - 1, 0);
#pragma GCC unroll 4
    for (Index i = 0; i < n; ++i) {
      __builtin_prefetch(next.start + i * next.stride, 0, 2);
#pragma GCC unroll 8
      for (int j = 1; j < Taps; ++j)
        window[j - 1] = window[j];
      window[Taps - 1] = aligned.at(i + Taps - 1, 0);
      V sum = weights[0] * window[0];
#pragma GCC unroll 8
      for (int j = 1; j < Taps; ++j)
        sum += weights[j] * window[j];
      results.set(i, 0, sum);
    }
    if (!wraps)
      clamp(ends);
  }

private:
  static constexpr int width = simd::lanes<V>;

  FUSION_INLINE static V nearest(const V &value) { return (value + rounder) - rounder; }

  /// Coefficients that are evenly spaced in memory.
  struct Run {
    const double *next;
    Index step, rows;

    FUSION_INLINE V take() { return Cell<V>::load(std::exchange(next, next + step)); }
  };

  /// Past an end of an axis that does not wrap, any coefficient will do.
  FUSION_INLINE Run run_from(Index row) const {
    if (!wraps && (row < -reach || row > n + reach))
      return {column.start, 0, row < 0 ? -reach - row : 3 * n + most_taps};
    while (wraps && (row < 0 || row >= n))
      row += row < 0 ? n : -n;
    return {column.start + row * column.step, column.step, (wraps ? n : n + reach + 1) - row};
  }

  /// Leaves in row `m` of `aligned` each lane's coefficient `m + cell - reach`.
  FUSION_INLINE void align() const {
    const Index count = n + 2 * reach + 1;
    auto bit = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(most - least)));
    V ahead = cell - static_cast<double>(least);
    const auto take = [&]() __attribute__((always_inline)) {
      const V before = ahead, step = V{} + static_cast<double>(bit);
      ahead = before >= step ? before - step : before;
      return before - step;
    };
    const V first = take();
    const Index rows = count + std::max<Index>(bit - 1, 0);
    for (Index m = 0; m < rows;) {
      Run low = run_from(m + least - reach), high = run_from(m + least - reach + bit);
#pragma GCC unroll 4
      for (const Index end = std::min({rows, m + low.rows, m + high.rows}); m < end; ++m) {
        const V near = low.take(), far = high.take();
        aligned.set(m, 0, first >= 0 ? far : near);
      }
    }
    for (bit /= 2; bit > 0; bit /= 2) {
      const V moves = take();
      for (Index m = 0; m < count + bit - 1; ++m) {
        const V low = aligned.at(m, 0), high = aligned.at(m + bit, 0);
        aligned.set(m, 0, moves >= 0 ? high : low);
      }
    }
  }

  FUSION_INLINE void clamp(const V *ends) const {
    for (Index i = 0; i < std::min(n, 1 - least); ++i)
      results.set(i, 0, distance < static_cast<double>(-i) ? ends[0] : results.at(i, 0));
    for (Index i = std::max<Index>(n - 1 - most, 0); i < n; ++i)
      results.set(i, 0, distance > static_cast<double>(n - 1 - i) ? ends[1] : results.at(i, 0));
  }

  Index n, reach;
  bool wraps;
  Strip<V> column, results, aligned;
  V distance, cell, fraction;
  Index least, most; ///< Of the cells.
};

struct Work {
  template <class V>
  FUSION_INLINE static void run(const Recipe &recipe, const Rows &rows, const Displacement *how) {
    constexpr int ways = Strip<V>::ways, width = Strip<V>::width;
    const auto from = [](const Table &table, int column) {
      return Strip<V>{table.start + column, table.step};
    };
    for (int first = 0; first < rows.reals; first += ways * width) {
      const Strip<V> values = from(rows.values, first);
      V ends[ways][2];
      for (int way = 0; way < ways; ++way) {
        ends[way][0] = values.at(0, way);
        ends[way][1] = values.at(recipe.points - 1, way);
      }
      from(rows.coefficients, first).fit(recipe, values);
      for (int way = 0; how && way < ways; ++way) {
        const int column = first + way * width;
        const Mover<V> mover(recipe, *how, from(rows.coefficients, column),
                             from(how->results, column), how->distances + column);
        with_taps<0>(2 * recipe.reach + 2, [&]<int Taps>() __attribute__((always_inline)) {
          mover.template run<Taps>(how->interpolant, ends[way],
                                   how->next[column / lines::group_lanes]);
        });
      }
    }
  }
};

void work_on(const Recipe &recipe, const Rows &rows, const Displacement *how) {
  lines::run_on<Work>(rows.reals == bundle_reals ? lines::group_lanes : 1, rows.vector_bits, recipe,
                      rows, how);
}

} // namespace

void fit_rows(const Recipe &recipe, const Rows &rows) { work_on(recipe, rows, nullptr); }

void displace_rows(const Recipe &recipe, const Rows &rows, const Displacement &displacement) {
  work_on(recipe, rows, &displacement);
}

} // namespace fusion::interp
