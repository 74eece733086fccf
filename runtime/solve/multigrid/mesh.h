// The points of one system on one level: their order in memory, and the ranks that hold them.
//
// Every mesh has three axes; that of a system in two has one point along the second. A *slice* is
// the points with one index along the first axis, and a *row* those with one along the first two.
// Ranks hold *slabs* of whole slices.
//
// A row is stored as a *line*: its even points, and then its odd ones. The points of one *colour*,
// whose indices have the same three parities, then lie side by side, and so do their neighbours.
#pragma once

#include "comm/communicator.h"

#include <array>

namespace fusion::solve::multigrid {

using Offset = std::array<int, 3>;
using Axes = std::array<bool, 3>;

constexpr Offset centre = {0, 0, 0};
constexpr int colours = 8, most_offsets = 27;
/// How far past its ends a mesh can be read.
constexpr int margin = 2;
/// Each half of a line has room for a whole number of vectors of this many elements.
constexpr Index widest_vector = 8;

inline Offset operator+(Offset a, Offset b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Offset operator-(Offset a) { return {-a[0], -a[1], -a[2]}; }
inline Offset operator-(Offset a, Offset b) { return a + -b; }
inline int steps_in(Offset o) { return (o[0] != 0) + (o[1] != 0) + (o[2] != 0); }
/// From 0 to 26, in rising order.
inline int number_of(Offset o) { return 9 * o[0] + 3 * o[1] + o[2] + 13; }
/// Those that go no further than `reach` along some axes, and nowhere along the rest. They rise.
std::vector<Offset> offsets_along(Axes axes, int reach = 1);

inline int colour_of(Index i, Index j, Index k) { return (i & 1) << 2 | (j & 1) << 1 | (k & 1); }
inline int colour_of(Offset o) { return colour_of(o[0], o[1], o[2]); }
inline int parity(int colour, int axis) { return colour >> (2 - axis) & 1; }

inline Index modulo(Index value, Index period) { return (value % period + period) % period; }

/// A run of elements, by its distance from the start of the present row: in a table of rows, and
/// then along that row.
struct Slot {
  Index row, at;
};

struct Mesh {
  /// All on one rank.
  Mesh(std::array<Index, 3> n, Axes wraps) : n(n), wraps(wraps), cuts{0, n[0]} {}

  Index points() const { return n[0] * n[1] * n[2]; }
  /// The axes with more than one point. No stencil reaches along the others.
  Axes extended() const { return {n[0] > 1, n[1] > 1, n[2] > 1}; }
  /// Whether the first and last points along an axis are neighbours of the same parity.
  bool has_seam(int axis) const { return wraps[axis] && n[axis] > 1 && n[axis] % 2 == 1; }
  bool has_seam() const { return has_seam(0) || has_seam(1) || has_seam(2); }

  /// The elements in half a line, with the margins.
  Index half() const { return ((n[2] + 1) / 2 + margin + widest_vector - 1) & -widest_vector; }
  Index line() const { return 2 * half(); }
  /// How many points of a row have one parity.
  Index count(int parity) const { return (n[2] + 1 - parity) / 2; }
  /// Where a point of a row lies in its line. That at -2 is just before the line.
  Index at(Index k) const { return (k & 1) * half() + (k >> 1); }
  /// From one slice to the next, in a table of rows. A slice of one row has no margins, and is its
  /// own neighbour.
  Index pitch() const { return n[1] > 1 ? n[1] + 2 * margin : 1; }
  /// The points at an offset from the even points of the present row.
  Slot slot(Offset o) const { return {o[0] * pitch() + (n[1] > 1 ? o[1] : 0), at(o[2])}; }

  /// Fills the margins of a periodic line. Those of any other stay zero.
  template <class T>
  void wrap(T *line) const {
    if (!wraps[2] || n[2] == 1)
      return;
    for (Index k = 0; k < margin; ++k) {
      line[at(n[2] + k)] = line[at(k)];
      line[at(-1 - k)] = line[at(n[2] - 1 - k)];
    }
  }

  int rank() const { return team ? team->rank() : 0; }
  /// The ranks that hold slices. They are the team's first.
  int holders() const { return static_cast<int>(cuts.size()) - 1; }
  Interval slab(int rank) const;
  Interval slab() const { return slab(rank()); }
  int holder_of(Index slice) const;

  /// How many of some ranks would have enough to do.
  int useful_ranks(int available) const;
  /// Whether every slab is thick enough to be coarsened, and large enough to repay its messages.
  bool is_well_spread() const;
  /// Deals the slices out evenly.
  void spread(int ranks);
  /// Keeps the even points along some axes, on the ranks that have them.
  Mesh coarsened(Axes axes) const;

  std::array<Index, 3> n;
  Axes wraps;
  Communicator *team = nullptr; ///< The ranks that share the system, if there are several.
  std::vector<Index> cuts;      ///< The first slice of each slab, and then the end of the last.
};

} // namespace fusion::solve::multigrid
