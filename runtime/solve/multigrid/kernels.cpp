#include "solve/multigrid/kernels.h"

#include "solve/multigrid/vectors.h"

namespace fusion::solve::multigrid {
namespace {

constinit thread_local spectral::Lookahead::Cursor cursor;

template <class T>
constexpr Index lanes = 32 / sizeof(T);

/// Fetches for a stretch of so many vectors of a sum, at a pace that makes the fetching for a front
/// last about as long as its sums do.
constexpr Index stretch = 4;
FUSION_INLINE void look_ahead(Index terms) {
  cursor.each = 2 * (terms + 1);
  cursor.step();
}

/// A `Sum` whose slots have been looked up. If the number of terms is not known, `Terms` is the
/// most.
template <class Weight, class Value, int Terms>
struct Streams {
  using Vector = decltype(read(std::declval<const Value *>()));
  static constexpr bool is_known = Terms != most_offsets;
  static constexpr Index width = lanes<Value>;

  FUSION_INLINE explicit Streams(const Sum<Weight, Value> &sum)
      : out(sum.out), start(sum.start), divisor(sum.divisor), subtracts(sum.sign < 0),
        terms(is_known ? Terms : static_cast<int>(sum.products.size())) {
#pragma GCC unroll 9
    for (int term = 0; term < (is_known ? Terms : terms); ++term) {
      const auto &[weight, value] = sum.products[term];
      weights[term] = sum.weights[weight.row] + weight.at;
      values[term] = sum.values[value.row] + value.at;
    }
  }

  FUSION_INLINE Vector product(int term, Index at) const {
    if constexpr (std::is_same_v<Weight, Value>)
      return read(weights[term] + at) * read(values[term] + at);
    else
      return read_wide(weights[term] + at) * read(values[term] + at);
  }

  FUSION_INLINE Vector finished(Vector sum, Index at) const {
    const Vector base = start ? read(start + at) : Vector{};
    sum = subtracts ? base - sum : base + sum;
    if (!divisor)
      return sum;
    const Vector by = read(divisor + at);
    return by != 0 ? sum / by : Vector{};
  }

  FUSION_INLINE Vector result(Index at) const {
    Vector sum{};
    if constexpr (is_known) {
      sum = product(0, at);
#pragma GCC unroll 16
      for (int term = 1; term < Terms; ++term)
        sum += product(term, at);
    } else {
      for (int term = 0; term < terms; ++term)
        sum += product(term, at);
    }
    return finished(sum, at);
  }

  /// Its vectors share the cost of going through the terms.
  FUSION_INLINE void run_stretch(Index at) const {
    Vector sums[stretch] = {};
    for (int term = 0; term < terms; ++term) {
#pragma GCC unroll 4
      for (int v = 0; v < stretch; ++v)
        sums[v] += product(term, at + v * width);
    }
#pragma GCC unroll 4
    for (int v = 0; v < stretch; ++v, at += width)
      simd::store(out + at, finished(sums[v], at));
  }

  FUSION_INLINE void run(Index count) const {
    const bool looks_ahead = cursor.first_run;
    Index at = 0;
    for (; !is_known && at + stretch * width <= count; at += stretch * width) {
      if (looks_ahead)
        look_ahead(terms);
      run_stretch(at);
    }
    for (; at + width <= count; at += width) {
      if (is_known && looks_ahead && at % (stretch * width) == 0)
        look_ahead(terms);
      simd::store(out + at, result(at));
    }
    if (at < count)
      simd::store(out + at, first(count - at, result(at), read(out + at)));
  }

  Value *out;
  const Value *start, *divisor;
  bool subtracts;
  int terms;
  const Weight *weights[Terms];
  const Value *values[Terms];
};

/// The commonest numbers of terms have loops of their own, which short rows need.
template <int... Terms, class Weight, class Value>
FUSION_INLINE void evaluate_any(const Sum<Weight, Value> &sum) {
  const auto terms = static_cast<int>(sum.products.size());
  if (!((terms == Terms && (Streams<Weight, Value, Terms>(sum).run(sum.count), true)) || ...))
    Streams<Weight, Value, most_offsets>(sum).run(sum.count);
}

template <bool Adds, class From>
FUSION_INLINE void scale_any(double *to, const From *from, double factor, Index count) {
  Index at = 0;
  for (; at + 4 <= count; at += 4) {
    const Real4 scaled = read_wide(from + at) * factor;
    simd::store(to + at, Adds ? read(to + at) + scaled : scaled);
  }
  for (; at < count; ++at)
    to[at] = Adds ? to[at] + from[at] * factor : from[at] * factor;
}

/// `Term` makes each term from a vector of `a` and one of `b`.
template <class Term>
FUSION_INLINE double reduce(const double *a, const double *b, Index count) {
  Real4 sums[4] = {};
  Index at = 0;
  for (; at + 16 <= count; at += 16)
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v)
      sums[v] += Term::of(read(a + at + 4 * v), read(b + at + 4 * v));
  for (; at < count; at += 4)
    sums[0] += first(count - at, Term::of(read(a + at), read(b + at)), Real4{});
  return sum_of((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

struct Times {
  FUSION_INLINE static Real4 of(const Real4 &a, const Real4 &b) { return a * b; }
};
struct Itself {
  FUSION_INLINE static Real4 of(const Real4 &a, const Real4 &) { return a; }
};
struct Magnitude {
  FUSION_INLINE static Real4 of(const Real4 &a, const Real4 &) { return magnitude(a); }
};

template <class T>
FUSION_INLINE void split_any(T *even, T *odd, const T *from, Index count) {
#pragma omp simd
  for (Index m = 0; m < count / 2; ++m) {
    even[m] = from[2 * m];
    odd[m] = from[2 * m + 1];
  }
  if (count % 2 == 1)
    even[count / 2] = from[count - 1];
}

template <class T>
FUSION_INLINE void merge_any(T *to, const T *even, const T *odd, Index count) {
#pragma omp simd
  for (Index m = 0; m < count / 2; ++m) {
    to[2 * m] = even[m];
    to[2 * m + 1] = odd[m];
  }
  if (count % 2 == 1)
    to[count - 1] = even[count / 2];
}

} // namespace

spectral::Lookahead::Cursor &lookahead() { return cursor; }

FUSION_CLONED void evaluate(const Sum<float, float> &sum) {
  evaluate_any<4, 8, 2, 6, 5, 9, 7, 1, 3>(sum);
}
FUSION_CLONED void evaluate(const Sum<double, double> &sum) {
  evaluate_any<5, 9, 1, 2, 3, 6, 7>(sum);
}
FUSION_CLONED void evaluate(const Sum<float, double> &sum) { evaluate_any<1, 2, 3, 4>(sum); }

FUSION_CLONED const double *total(double *room, const double *const *rows,
                                  std::span<const Slot> slots, Index count) {
  const double *runs[most_offsets];
  const int terms = static_cast<int>(slots.size());
  for (int term = 0; term < terms; ++term)
    runs[term] = rows[slots[term].row] + slots[term].at;
  if (terms == 1)
    return runs[0];
  for (Index at = 0; at < count; at += 8) {
    Real4 low{}, high{};
    for (int term = 0; term < terms; ++term) {
      low += read(runs[term] + at);
      high += read(runs[term] + at + 4);
    }
    simd::store(room + at, low);
    simd::store(room + at + 4, high);
  }
  return room;
}

FUSION_CLONED void scale(float *to, const double *from, double factor, Index count) {
  Index at = 0;
  for (; at + 4 <= count; at += 4)
    simd::store(to + at, __builtin_convertvector(read(from + at) * factor, Float4));
  for (; at < count; ++at)
    to[at] = static_cast<float>(from[at] * factor);
}
FUSION_CLONED void scale(double *to, const double *from, double factor, Index count) {
  scale_any<false>(to, from, factor, count);
}
FUSION_CLONED void scale(double *to, const float *from, double factor, Index count) {
  scale_any<false>(to, from, factor, count);
}
FUSION_CLONED void add(double *to, const double *from, double factor, Index count) {
  scale_any<true>(to, from, factor, count);
}
FUSION_CLONED void add(double *to, const float *from, double factor, Index count) {
  scale_any<true>(to, from, factor, count);
}

FUSION_CLONED void shift(double *values, double amount, double factor, Index count) {
#pragma omp simd
  for (Index at = 0; at < count; ++at)
    values[at] = factor * (values[at] - amount);
}

FUSION_CLONED double dot(const double *a, const double *b, Index count) {
  return reduce<Times>(a, b, count);
}
FUSION_CLONED double sum(const double *values, Index count) {
  return reduce<Itself>(values, values, count);
}
FUSION_CLONED double sum_of_magnitudes(const double *values, Index count) {
  return reduce<Magnitude>(values, values, count);
}

FUSION_CLONED void substitute(double *values, const double *band, Index size, Index width) {
  const Index pitch = 2 * width + 1;
  // A vector would have to wait for the values that have just been stored.
  const Index near = std::min<Index>(width, 12), far = width - near;
  for (Index row = 0; row < size; ++row) {
    const double *const diagonal = band + row * pitch + width;
    double sum = far > 0 ? reduce<Times>(diagonal - width, values + row - width, far) : 0;
    for (Index step = near; step > 0; --step)
      sum += diagonal[-step] * values[row - step];
    values[row] -= sum;
  }
  for (Index row = size - 1; row >= 0; --row) {
    const double *const diagonal = band + row * pitch + width;
    double sum = far > 0 ? reduce<Times>(diagonal + near + 1, values + row + near + 1, far) : 0;
    for (Index step = near; step > 0; --step)
      sum += diagonal[step] * values[row + step];
    values[row] = (values[row] - sum) * *diagonal;
  }
}

FUSION_CLONED void split(float *even, float *odd, const float *from, Index count) {
  split_any(even, odd, from, count);
}
FUSION_CLONED void split(double *even, double *odd, const double *from, Index count) {
  split_any(even, odd, from, count);
}
FUSION_CLONED void merge(float *to, const float *even, const float *odd, Index count) {
  merge_any(to, even, odd, count);
}
FUSION_CLONED void merge(double *to, const double *even, const double *odd, Index count) {
  merge_any(to, even, odd, count);
}

} // namespace fusion::solve::multigrid
