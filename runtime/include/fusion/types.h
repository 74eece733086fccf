// The plain types that generated code and the runtime share.
//
// The public headers include almost nothing, not even MPI: each one adds to the time from a spec
// to its first result.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace fusion {

using Index = std::int64_t;
using Text = const char *;

/// A brace-enclosed list of arguments.
template <class T>
using Items = std::initializer_list<T>;

/// The most axes that one array may have.
constexpr int max_rank = 12;

struct Complex {
  double re, im;
};

struct SingleComplex {
  float re, im;
};

/// A list of reals, whose items live as long as the context.
struct List {
  const double *items;
  Index count;
};

/// Stored as `bool`, `Index`, `double`, `Complex`, `float` and `SingleComplex`. The runtime moves
/// the last two, but does its own arithmetic in double precision.
enum class Element : std::uint8_t { boolean, integer, real, complex, single, single_complex };

enum class Points : std::uint8_t { whole, half };

enum class Combiner : std::uint8_t { sum, max, min };

/// A place in the spec, for messages and the timing report.
struct Site {
  Text file;
  int line, column;
};

/// The indices `begin <= i < end`.
struct Interval {
  Index begin, end;

  Index size() const { return end > begin ? end - begin : 0; }
  bool empty() const { return end <= begin; }
  bool operator==(const Interval &) const = default;
};

inline Interval intersect(Interval a, Interval b) {
  return {a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

/// An interval of global indices for each dimension. Its user knows how many there are.
struct Box {
  Interval dims[max_rank];

  Interval &operator[](int dim) { return dims[dim]; }
  const Interval &operator[](int dim) const { return dims[dim]; }
};

} // namespace fusion
