#include "lines/cells.h"
#include "solve/banded/band.h"

#include <limits>
#include <utility>

namespace fusion::solve::banded {
namespace {

/// Without pivots, a diagonal entry may grow so many times, and the rest of a row of `U` be so
/// large.
constexpr double most_growth = 16;
/// The parts of its row that a pivot must exceed to be sound, and not to be mere rounding.
constexpr double least_sound_pivot = 1e-9;
constexpr double least_pivot = 8 * std::numeric_limits<double>::epsilon();

/// One in the lanes where `a < b` fails, and zero in the others. Such flags are added up, since GCC
/// takes a conjunction of vector comparisons apart, lane by lane.
template <class V>
FUSION_INLINE V unless_less(const V &a, const V &b) {
  return a < b ? V{} : V{} + 1;
}

/// Flags the lanes where elimination without pivots has made a diagonal entry unsound.
template <class V>
FUSION_INLINE V unsound(const V &before, const V &after) {
  return unless_less(after, most_growth * before) + unless_less(least_sound_pivot * before, after);
}

/// Factors so many vectors of matrices side by side, since each row waits long for a division. With
/// three diagonals, only the main one can grow.
template <class T, int Ways, class V = typename Cell<T>::Real>
FUSION_INLINE V factor_tridiagonal(Index rows, double *band, Index distance) {
  V unstable{};
  T last[Ways] = {};
  for (Index k = 0; k < rows; ++k)
#pragma GCC unroll 2
    for (int way = 0; way < Ways; ++way) {
      const Cursor<T> row = Cursor<T>{band + way * distance} + (3 * k + 1);
      const T pivot = row[0] - row[-1] * last[way], inverse = inverse_of(pivot);
      unstable += unsound(size_of(row[0]), size_of(pivot));
      row.set(-1, inverse * row[-1]);
      row.set(0, inverse);
      row.set(1, last[way] = inverse * row[1]);
    }
  return unstable;
}

/// Exchanges the two parts of each complex number in a vector.
template <class Wide, int... Lanes>
FUSION_INLINE Wide crossed(const Wide &z, std::integer_sequence<int, Lanes...>) {
  return __builtin_shufflevector(z, z, (Lanes ^ 1)...);
}

/// Takes a multiple of `other` from some cells. A lone line's neighbouring cells fill the vectors.
template <class Wide, class T>
FUSION_INLINE void subtract_multiple(Cursor<T> cells, const T &factor, Cursor<T> other,
                                     Index count) {
  Index c = 0;
  if constexpr (Cell<T>::width == 1) {
    constexpr int width = Cell<Wide>::width, step = width / Cell<T>::size;
    constexpr double signs[] = {-1, 1, -1, 1, -1, 1, -1, 1};
    for (; c + step <= count; c += step) {
      const Wide values = Cell<Wide>::load((other + c).start);
      Wide product = real_part(factor) * values;
      if constexpr (!IsReal<T>)
        product += factor.im * Cell<Wide>::load(signs) *
                   crossed(values, std::make_integer_sequence<int, width>());
      Cell<Wide>::store((cells + c).start, Cell<Wide>::load((cells + c).start) - product);
    }
  }
  for (; c < count; ++c)
    cells.set(c, cells[c] - factor * other[c]);
}

/// Factors one vector of matrices with any band.
template <class T, class Wide, class V = typename Cell<T>::Real>
struct Elimination {
  FUSION_INLINE Elimination(const BandForm &form, double *band, double *scratch)
      : rows(form.rows), below(form.below()), upper(form.upper), width(form.width()),
        diagonal(Cursor<T>{band} + below), weights{scratch} {}

  /// The result is not zero in the lanes where this was unstable.
  FUSION_INLINE V without_pivots() const {
    for (Index k = 0; k < rows; ++k)
      weights.set(k, size_of(diagonal[k * width]));
    V unstable{};
    for (Index k = 0; k < rows; ++k) {
      const Cursor<T> row = diagonal + k * width;
      unstable += unsound(weights[k], size_of(row[0]));
      eliminate(k);
      for (Index c = 1; c <= upper; ++c)
        unstable += unless_less(size_of(row[c]), V{} + most_growth);
    }
    return unstable;
  }

  /// Compares a row's entries as if the columns had been scaled alike: unknowns may be in very
  /// different units.
  FUSION_INLINE Verdict with_pivots() const {
    if (!weigh_columns())
      return Verdict::not_finite;
    V singular{}, delicate{};
    for (Index k = 0; k < rows; ++k) {
      const Cursor<T> row = diagonal + k * width;
      exchange(k, std::min(upper, rows - 1 - k), std::min(below, rows - 1 - k));
      const V pivot = size_of(row[0]) * weights[k];
      V earlier{};
      for (Index back = std::min(below, k); back > 0; --back)
        earlier = larger(earlier, size_of(row[-back]) * weights[k - back]);
      singular += unless_less(least_pivot * earlier, pivot);
      delicate += unless_less(least_sound_pivot * earlier, pivot);
      eliminate(k);
    }
    if (!is_zero(singular))
      return Verdict::singular;
    return is_zero(delicate) ? Verdict::sound : Verdict::delicate;
  }

private:
  /// Divides a row by its pivot, and clears the rest of it from the rows below.
  FUSION_INLINE void eliminate(Index k) const {
    const Cursor<T> row = diagonal + k * width;
    const Index ahead = std::min(upper, rows - 1 - k), down = std::min(below, rows - 1 - k);
    const T inverse = inverse_of(row[0]);
    for (Index c = ahead; c >= -std::min(below, k); --c)
      row.set(c, inverse * row[c]);
    row.set(0, inverse);
    for (Index i = 1; i <= down; ++i) {
      const Cursor<T> later = row + i * (width - 1);
      subtract_multiple<Wide>(later + 1, later[0], row + 1, ahead);
    }
  }

  /// Says whether the matrix is finite.
  FUSION_INLINE bool weigh_columns() const {
    const V tiny = V{} + std::numeric_limits<double>::min();
    for (Index k = 0; k < rows; ++k)
      weights.set(k, tiny);
    V probe{};
    for (Index k = 0; k < rows; ++k) {
      const Cursor<T> row = diagonal + k * width;
      const Index first = -std::min(below, k), last = std::min(upper, rows - 1 - k);
      V largest = tiny;
      for (Index c = first; c <= last; ++c) {
        largest = larger(largest, size_of(row[c]));
        probe += size_of(row[c]) * 0;
      }
      const V scale = 1 / largest;
      for (Index c = first; c <= last; ++c)
        weights.set(k + c, weights[k + c] + size_of(row[c]) * scale);
    }
    for (Index k = 0; k < rows; ++k)
      weights.set(k, 1 / weights[k]);
    return is_zero(probe);
  }

  /// Brings the best of a row's entries to its diagonal.
  FUSION_INLINE void exchange(Index k, Index ahead, Index down) const {
    const Cursor<T> row = diagonal + k * width;
    V best = size_of(row[0]) * weights[k], choice{};
    for (Index c = 1; c <= ahead; ++c) {
      const V size = size_of(row[c]) * weights[k + c];
      choice = size > best ? V{} + static_cast<double>(c) : choice;
      best = larger(size, best);
    }
    Cell<V>::store((row + (upper + 1)).start, choice);
    for (Index c = 1; c <= ahead; ++c) {
      const auto chosen = static_cast<double>(c);
      if (Cell<V>::width == 1 && lane_of(choice, 0) != chosen)
        continue;
      swap_where(choice, chosen, weights + k, c);
      for (Index i = 0; i <= down; ++i)
        swap_where(choice, chosen, row + i * (width - 1), c);
    }
  }

  template <class U>
  FUSION_INLINE static void swap_where(const V &choice, double chosen, Cursor<U> cells, Index c) {
    const U near = cells[0], far = cells[c];
    cells.set(0, where_equal(choice, chosen, far, near));
    cells.set(c, where_equal(choice, chosen, near, far));
  }

  Index rows, below, upper, width;
  Cursor<T> diagonal;
  Cursor<V> weights;
};

struct Factor {
  template <class T, class Wide>
  FUSION_INLINE static Verdict run_as(const BandForm &form, double *band, Index groups,
                                      double *scratch) {
    constexpr int ways = 2;
    const Index size = form.group_size();
    typename Cell<T>::Real unstable{};
    Verdict verdict = Verdict::sound;
    for (Index group = 0, count = 1; group < groups; group += count) {
      count = form.is_tridiagonal() && groups - group >= ways ? ways : 1;
      for (int lane = 0; lane < Cell<T>::lanes; lane += Cell<T>::width) {
        double *own = band + group * size + lane;
        if (form.pivots)
          verdict = std::max(verdict, Elimination<T, Wide>(form, own, scratch).with_pivots());
        else if (!form.is_tridiagonal())
          unstable += Elimination<T, Wide>(form, own, scratch).without_pivots();
        else
          unstable += count == 1 ? factor_tridiagonal<T, 1>(form.rows, own, size)
                                 : factor_tridiagonal<T, ways>(form.rows, own, size);
      }
    }
    return is_zero(unstable) ? verdict : Verdict::needs_pivots;
  }

  template <class V>
  FUSION_INLINE static Verdict run(const BandForm &form, double *band, Index groups,
                                   double *scratch) {
    if (form.cell.lanes == 1)
      return form.cell.is_complex ? run_as<Pair<double>, V>(form, band, groups, scratch)
                                  : run_as<double, V>(form, band, groups, scratch);
    return form.cell.is_complex ? run_as<Pair<V>, V>(form, band, groups, scratch)
                                : run_as<V, V>(form, band, groups, scratch);
  }
};

} // namespace

Verdict factor(const BandForm &form, double *band, Index groups, double *scratch) {
  return run_wide<Factor>(form.vector_bits, form, band, groups, scratch);
}

} // namespace fusion::solve::banded
