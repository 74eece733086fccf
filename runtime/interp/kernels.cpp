#include "interp/kernels.h"

#include "lines/cells.h"

#include <algorithm>
#include <bit>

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

  FUSION_INLINE void apply(const std::vector<Stencil> &stencils, Index row) const {
    for (const Stencil &stencil : stencils) {
      V sums[ways] = {};
      for (const auto [from, weight] : stencil.taps)
#pragma GCC unroll 4
        for (int way = 0; way < ways; ++way)
          sums[way] += weight * at(from, way);
#pragma GCC unroll 4
      for (int way = 0; way < ways; ++way)
        set(row, way, sums[way]);
      ++row;
    }
  }

  /// Each row waits only for the one before it, which comes from a register.
  template <int Reach, int Direction>
  FUSION_INLINE void recur(const Recipe &recipe, Index first, Index count) const {
    const double gain = recipe.gain, near = recipe.feedback[0], far = recipe.feedback[Reach - 1];
    V last[ways];
#pragma GCC unroll 4
    for (int way = 0; way < ways; ++way)
      last[way] = at(first - Direction, way);
    for (Index row = first; row != first + Direction * count; row += Direction)
#pragma GCC unroll 4
      for (int way = 0; way < ways; ++way) {
        V value = Direction > 0 ? gain * at(row, way) : at(row, way);
        if constexpr (Reach == 2)
          value += far * at(row - 2 * Direction, way);
        set(row, way, last[way] = value + near * last[way]);
      }
  }

  FUSION_INLINE void fit(const Recipe &recipe) const {
    const Index n = recipe.points, reach = recipe.reach;
    apply(recipe.before, -reach);
    if (recipe.recurs)
      reach == 1 ? recur<1, 1>(recipe, 0, n) : recur<2, 1>(recipe, 0, n);
    apply(recipe.after, n);
    if (recipe.recurs)
      reach == 1 ? recur<1, -1>(recipe, n - 1, n + 1) : recur<2, -1>(recipe, n - 1, n + 2);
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
                      const double *distances)
      : n(recipe.points), reach(recipe.reach), wraps(how.wraps), column(column),
        aligned{how.scratch, width}, distance(Cell<V>::load(distances)) {
    const auto points = static_cast<double>(n);
    const V zero{}, most = zero + points;
    if (wraps) {
      // The nearest to the first lane's, which keeps neighbours close.
      const V reduced = distance - points * nearest(distance / points);
      const double first = lines::lane_of(reduced, 0);
      turns = points * nearest((reduced - (first == first ? first : 0)) / points);
      distance = reduced;
    }
    distance = distance < -most ? -most : distance;
    distance = distance > most ? most : distance;
    cell = nearest(distance - 0.5);
    fraction = distance - cell;
    cell -= turns;
    cell = cell > -most ? cell : -most;
    cell = cell < most ? cell : most;
  }

  /// `ends` are the values of the first and the last point.
  template <int Taps>
  FUSION_INLINE void run(Interpolant interpolant, const V *ends) const {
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
#pragma GCC unroll 8
      for (int j = 1; j < Taps; ++j)
        window[j - 1] = window[j];
      window[Taps - 1] = aligned.at(i + Taps - 1, 0);
      V sum = weights[0] * window[0];
#pragma GCC unroll 8
      for (int j = 1; j < Taps; ++j)
        sum += weights[j] * window[j];
      column.set(i, 0, sum);
    }
    if (!wraps)
      clamp(ends);
  }

private:
  static constexpr int width = simd::lanes<V>;

  FUSION_INLINE static V nearest(const V &value) { return (value + rounder) - rounder; }

  FUSION_INLINE std::pair<Index, Index> range_of_cells() const {
    double least = lines::lane_of(cell, 0), most = least;
    for (int lane = 1; lane < width; ++lane) {
      least = std::min(least, lines::lane_of(cell, lane));
      most = std::max(most, lines::lane_of(cell, lane));
    }
    return {static_cast<Index>(least), static_cast<Index>(most)};
  }

  /// Leaves in row `m` of `aligned` each lane's coefficient `m + cell - reach`.
  FUSION_INLINE void align() const {
    const auto [least, most] = range_of_cells();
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
    Index near = least - reach, far = near + bit;
    if (wraps) {
      near = (near % n + n) % n;
      far = (near + bit) % n;
    }
    for (Index m = 0; m < rows; ++m) {
      const auto next = [&](Index &row) __attribute__((always_inline)) {
        const V value = column.at(wraps ? row : std::clamp(row, -reach, n + reach), 0);
        row = wraps && row + 1 == n ? 0 : row + 1;
        return value;
      };
      const V low = next(near), high = next(far);
      aligned.set(m, 0, first >= 0 ? high : low);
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
    const auto [least, most] = range_of_cells();
    for (Index i = 0; i < std::min(n, 1 - least); ++i)
      column.set(i, 0, distance < static_cast<double>(-i) ? ends[0] : column.at(i, 0));
    for (Index i = std::max<Index>(n - 1 - most, 0); i < n; ++i)
      column.set(i, 0, distance > static_cast<double>(n - 1 - i) ? ends[1] : column.at(i, 0));
  }

  Index n, reach;
  bool wraps;
  Strip<V> column, aligned;
  V distance, cell, fraction, turns{};
};

struct Work {
  template <class V>
  FUSION_INLINE static void run(const Recipe &recipe, const Rows &rows, const Displacement *how) {
    constexpr int ways = Strip<V>::ways, width = Strip<V>::width;
    const Index step = width > 1 ? bundle_reals : rows.reals;
    for (int first = 0; first < step; first += ways * width) {
      const Strip<V> strip = {rows.start + first, step};
      V ends[ways][2];
      for (int way = 0; way < ways; ++way) {
        ends[way][0] = strip.at(0, way);
        ends[way][1] = strip.at(recipe.points - 1, way);
      }
      strip.fit(recipe);
      for (int way = 0; how && way < ways; ++way) {
        const Mover<V> mover(recipe, *how, {strip.start + way * width, step},
                             how->distances + first + way * width);
        with_taps<0>(2 * recipe.reach + 2, [&]<int Taps>() __attribute__((always_inline)) {
          mover.template run<Taps>(how->interpolant, ends[way]);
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
