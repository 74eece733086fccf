#include "lines/cells.h"
#include "solve/banded/band.h"

namespace fusion::solve::banded {
namespace {

/// The factors of some lines, in values of type `F`, at work on values of type `T`.
template <class F, class T, bool IsTridiagonal>
struct Sweeps {
  using V = typename Cell<T>::Real;
  using Row = Cursor<F, const double *>;

  FUSION_INLINE Sweeps(const BandForm &form, const double *factors, double *values)
      : rows(form.rows), below(IsTridiagonal ? 1 : form.below()),
        upper(IsTridiagonal ? 1 : form.upper), width(IsTridiagonal ? 3 : form.width()),
        pivots(!IsTridiagonal && form.pivots), diagonal(Row{factors} + below), x{values} {}

  // In both sweeps the newest value comes last, and from a register: each row waits only for it.

  FUSION_INLINE void forward() const {
    T last{};
    for (Index k = 0; k < rows; ++k) {
      const Row row = diagonal + k * width;
      const T value = less_older<-1>(row[0] * x[k], k, std::min(below, k));
      x.set(k, last = below > 0 ? value - row[-1] * last : value);
    }
  }

  /// Gives zero in the lanes whose solutions are finite.
  FUSION_INLINE V backward() const {
    T last{}, probe{};
    for (Index k = rows - 1; k >= 0; --k) {
      const Row row = diagonal + k * width;
      // This sweep finds all in cache, so it fetches the next group's factors.
      if constexpr (Cell<F>::width > 1)
        for (Index line = 0; line < width * Cell<F>::size; line += simd::line)
          __builtin_prefetch((diagonal + ((2 * rows - 1 - k) * width - below)).start + line, 0, 2);
      const T value = less_older<1>(x[k], k, std::min(upper, rows - 1 - k));
      last = upper > 0 ? value - row[1] * last : value;
      probe = probe + 0.0 * last;
      x.set(k, last = exchanged(k, last));
    }
    return size_of(probe);
  }

  FUSION_INLINE double residual(const double *right_sides) const {
    const Cursor<T, const double *> b{right_sides};
    V largest_error{}, largest_given{};
    T last{};
    for (Index k = 0; k < rows; ++k) {
      const Row row = diagonal + k * width;
      T value = exchanged(k, x[k]);
      for (Index ahead = std::min(upper, rows - 1 - k); ahead > 0; --ahead)
        value = value + row[ahead] * x[k + ahead];
      x.set(k, value);
      const T given = row[0] * b[k];
      T error = given - value;
      auto size = typename Cell<F>::Real{} + 1;
      for (Index back = IsTridiagonal ? 1 : std::min(below, k); back > 0; --back) {
        error = error - row[-back] * (back == 1 ? last : x[k - back]);
        size += size_of(row[-back]);
      }
      last = value;
      const auto scale = 1 / size;
      largest_error = larger(largest_error, size_of(error) * scale);
      largest_given = larger(largest_given, size_of(given) * scale);
    }
    // Below this, numbers lose their digits to underflow.
    constexpr double least_given = 1e-290;
    const V ratios = largest_error / (largest_given + least_given);
    double most = 0;
    for (int lane = 0; lane < Cell<V>::width; ++lane)
      most = std::max(most, lane_of(ratios, lane));
    return most;
  }

private:
  /// Takes from a value the products of row `k` on one side, but for the nearest. Adding them in
  /// fours shortens the chain of subtractions.
  template <int Side>
  FUSION_INLINE T less_older(T value, Index k, Index count) const {
    const Row row = diagonal + k * width;
    const Cursor<T> near = x + k;
    Index c = Side * count;
    for (; Side * c > 4; c -= 4 * Side)
      value = value -
              ((row[c] * near[c] + row[c - Side] * near[c - Side]) +
               (row[c - 2 * Side] * near[c - 2 * Side] + row[c - 3 * Side] * near[c - 3 * Side]));
    for (; Side * c > 1; c -= Side)
      value = value - row[c] * near[c];
    return value;
  }

  /// Puts a value where row `k` took its pivot from, and gives what was there.
  FUSION_INLINE T exchanged(Index k, T value) const {
    if (!pivots)
      return value;
    const auto choice = real_part((diagonal + k * width)[upper + 1]);
    if constexpr (Cell<F>::width == 1) {
      const Index place = k + static_cast<Index>(choice);
      const T other = place == k ? value : x[place];
      x.set(place, value);
      return other;
    }
    for (Index ahead = std::min(upper, rows - 1 - k); ahead > 0; --ahead) {
      const T other = x[k + ahead];
      x.set(k + ahead, where_equal(choice, static_cast<double>(ahead), value, other));
      value = where_equal(choice, static_cast<double>(ahead), other, value);
    }
    return value;
  }

  Index rows, below, upper, width;
  bool pivots;
  Row diagonal;
  Cursor<T> x;
};

/// With `Measures`, gives the residual. Otherwise it solves, and gives zero if all is finite.
template <bool Measures>
struct Pass {
  const BandForm &form;
  const double *factors;
  const Vectors &vectors;
  const double *right_sides;

  template <class F, class T, bool IsTridiagonal>
  FUSION_INLINE double run_band() const {
    constexpr bool shared = Cell<F>::lanes < Cell<T>::lanes;
    const Index band_size = form.group_size(), size = form.rows * Cell<T>::size;
    typename Cell<T>::Real probe{};
    double most = 0;
    for (Index group = 0; group < vectors.groups; ++group)
      for (int lane = 0; lane < Cell<T>::lanes; lane += Cell<T>::width) {
        const Sweeps<F, T, IsTridiagonal> sweeps(
            form, shared ? factors : factors + group * band_size + lane,
            vectors.start + group * size + lane);
        if constexpr (Measures) {
          most = std::max(most, sweeps.residual(right_sides + group * size + lane));
        } else {
          sweeps.forward();
          probe += sweeps.backward();
        }
      }
    return is_zero(probe) ? most : 1;
  }

  template <class F, class T>
  FUSION_INLINE double run_values() const {
    return form.is_tridiagonal() ? run_band<F, T, true>() : run_band<F, T, false>();
  }

  template <class F, class V>
  FUSION_INLINE double run_lanes() const {
    if (form.cell.is_complex)
      return run_values<Pair<F>, Pair<V>>();
    return vectors.cell.is_complex ? run_values<F, Pair<V>>() : run_values<F, V>();
  }

  template <class V>
  FUSION_INLINE static double run(const Pass &pass) {
    if constexpr (Cell<V>::width > 1)
      if (pass.form.cell.lanes > 1)
        return pass.run_lanes<V, V>();
    return pass.run_lanes<double, V>();
  }

  double operator()() const { return run_on<Pass>(vectors.cell.lanes, form.vector_bits, *this); }
};

} // namespace

bool substitute(const BandForm &form, const double *factors, const Vectors &vectors) {
  return Pass<false>{form, factors, vectors, nullptr}() == 0;
}

double residual(const BandForm &form, const double *factors, const Vectors &solutions,
                const double *right_sides) {
  return Pass<true>{form, factors, solutions, right_sides}();
}

} // namespace fusion::solve::banded
