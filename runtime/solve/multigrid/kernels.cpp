#include "solve/multigrid/kernels.h"

#include "solve/multigrid/vectors.h"

namespace fusion::solve::multigrid {
namespace {

constinit thread_local spectral::Lookahead::Cursor cursor;

template <class T>
constexpr Index lanes = 32 / sizeof(T);

/// A `Sum` whose slots have been looked up.
template <class Weight, class Value>
struct Streams {
  using Vector = decltype(read(std::declval<const Value *>()));

  FUSION_INLINE explicit Streams(const Sum<Weight, Value> &sum)
      : out(sum.out), start(sum.start), divisor(sum.divisor), subtracts(sum.sign < 0) {
    for (const auto &[weight, value] : sum.products) {
      weights[count] = sum.weights[weight.row] + weight.at;
      values[count++] = sum.values[value.row] + value.at;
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

  /// Several vectors share the cost of going through the terms.
  template <int Vectors>
  FUSION_INLINE void run(Index at, Index left) const {
    Vector sums[Vectors] = {};
    for (int term = 0; term < count; ++term)
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v)
        sums[v] += product(term, at + v * lanes<Value>);
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v, at += lanes<Value>) {
      const Vector result = finished(sums[v], at);
      simd::store(out + at, Vectors > 1 ? result : first(left, result, read(out + at)));
    }
  }

  Value *out;
  const Value *start, *divisor;
  bool subtracts;
  int count = 0;
  const Weight *weights[most_offsets];
  const Value *values[most_offsets];
};

template <class Weight, class Value>
FUSION_INLINE void evaluate_any(const Sum<Weight, Value> &sum) {
  const Streams<Weight, Value> streams(sum);
  constexpr Index width = lanes<Value>;
  const Index count = sum.count;
  Index at = 0;
  spectral::Lookahead::Cursor ahead = cursor;
  // At this pace the fetching for a front lasts about as long as its sums do.
  ahead.each = 2 * (streams.count + 1);
  for (; at + 4 * width <= count; at += 4 * width) {
    ahead.step();
    streams.template run<4>(at, width);
  }
  cursor = ahead;
  if (at + 2 * width <= count) {
    streams.template run<2>(at, width);
    at += 2 * width;
  }
  for (; at < count; at += width)
    streams.template run<1>(at, count - at);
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

FUSION_CLONED void evaluate(const Sum<float, float> &sum) { evaluate_any(sum); }
FUSION_CLONED void evaluate(const Sum<double, double> &sum) { evaluate_any(sum); }
FUSION_CLONED void evaluate(const Sum<float, double> &sum) { evaluate_any(sum); }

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
