#include "solve/banded/cells.h"

#include <limits>

namespace fusion::solve::banded {
namespace {

/// Without pivots, a diagonal entry may grow so many times, and the rest of a row of `U` be so
/// large.
constexpr double most_growth = 16;
/// The parts of its row that a pivot must exceed to be sound, and not to be mere rounding.
constexpr double least_sound_pivot = 1e-9;
constexpr double least_pivot = 8 * std::numeric_limits<double>::epsilon();

/// Eliminates row by row. The result is not zero in the lanes where that was unstable.
template <class T, bool IsTridiagonal, class V = typename Cell<T>::Real>
FUSION_INLINE V eliminate(const BandForm &form, double *band) {
  const Index rows = form.rows, lower = IsTridiagonal ? 1 : form.lower,
              upper = IsTridiagonal ? 1 : form.upper, width = lower + 1 + upper;
  const V one = V{} + 1;
  V unstable{};
  T last{};
  Cursor<T> row = Cursor<T>{band} + lower;
  for (Index k = 0; k < rows; ++k, row = row + width) {
    T pivot = row[0];
    const V before = size_of(pivot);
    if constexpr (IsTridiagonal) {
      pivot = pivot - row[-1] * last;
    } else {
      for (Index back = std::min(lower, k); back > 0; --back) {
        const T entry = row[-back];
        const Cursor<T> earlier = row + -back * width;
        for (Index ahead = 1; ahead <= upper; ++ahead)
          row.set(ahead - back, row[ahead - back] - entry * earlier[ahead]);
      }
      pivot = row[0];
    }
    const V after = size_of(pivot);
    unstable = after <= most_growth * before ? unstable : one;
    unstable = after > least_sound_pivot * before ? unstable : one;
    const T inverse = inverse_of(pivot);
    row.set(0, inverse);
    for (Index back = 1; back <= lower; ++back)
      row.set(-back, inverse * row[-back]);
    for (Index ahead = 1; ahead <= upper; ++ahead) {
      row.set(ahead, last = inverse * row[ahead]);
      // With three diagonals, only the main one can grow.
      if constexpr (!IsTridiagonal)
        unstable = size_of(last) <= most_growth ? unstable : one;
    }
  }
  return unstable;
}

/// Elimination with partial pivoting, which compares a row's entries as if the columns had been
/// scaled alike: unknowns may be in very different units.
template <class T, class V = typename Cell<T>::Real>
struct Pivoting {
  FUSION_INLINE Pivoting(const BandForm &form, double *band, double *scratch)
      : rows(form.rows), below(form.below()), upper(form.upper), width(form.width()),
        diagonal(Cursor<T>{band} + below), weights{scratch} {}

  FUSION_INLINE Verdict run() const {
    if (!weigh_columns())
      return Verdict::not_finite;
    const V one = V{} + 1;
    V singular{}, delicate{};
    for (Index k = 0; k < rows; ++k) {
      const Cursor<T> row = diagonal + k * width;
      const Index ahead = std::min(upper, rows - 1 - k), down = std::min(below, rows - 1 - k);
      exchange(k, ahead, down);
      const V pivot = size_of(row[0]) * weights[k];
      const T inverse = inverse_of(row[0]);
      V earlier{};
      for (Index back = std::min(below, k); back > 0; --back) {
        earlier = larger(earlier, size_of(row[-back]) * weights[k - back]);
        row.set(-back, inverse * row[-back]);
      }
      singular = pivot > least_pivot * earlier ? singular : one;
      delicate = pivot > least_sound_pivot * earlier ? delicate : one;
      row.set(0, inverse);
      for (Index c = 1; c <= ahead; ++c)
        row.set(c, inverse * row[c]);
      for (Index i = 1; i <= down; ++i) {
        const Cursor<T> later = row + i * (width - 1);
        const T entry = later[0];
        for (Index c = 1; c <= ahead; ++c)
          later.set(c, later[c] - entry * row[c]);
      }
    }
    if (!is_zero(singular))
      return Verdict::singular;
    return is_zero(delicate) ? Verdict::sound : Verdict::delicate;
  }

private:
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
  template <class T>
  FUSION_INLINE static Verdict run_as(const BandForm &form, double *band, Index groups,
                                      double *scratch) {
    const Index size = form.group_size();
    typename Cell<T>::Real unstable{};
    Verdict verdict = Verdict::sound;
    for (Index group = 0; group < groups; ++group)
      for (int lane = 0; lane < Cell<T>::lanes; lane += Cell<T>::width) {
        double *own = band + group * size + lane;
        if (form.pivots)
          verdict = std::max(verdict, Pivoting<T>(form, own, scratch).run());
        else if (form.lower == 1 && form.upper == 1)
          unstable += eliminate<T, true>(form, own);
        else
          unstable += eliminate<T, false>(form, own);
      }
    return is_zero(unstable) ? verdict : Verdict::needs_pivots;
  }

  template <class V>
  FUSION_INLINE static Verdict run(const BandForm &form, double *band, Index groups,
                                   double *scratch) {
    return form.cell.is_complex ? run_as<Pair<V>>(form, band, groups, scratch)
                                : run_as<V>(form, band, groups, scratch);
  }
};

} // namespace

Verdict factor(const BandForm &form, double *band, Index groups, double *scratch) {
  return run_on<Factor>(form.cell.lanes, form.vector_bits, form, band, groups, scratch);
}

} // namespace fusion::solve::banded
