// Between a mesh and a coarser one, which keeps its even points along some axes.
//
// Each coarse point has a basis function, which is 1 at its own fine point and reaches one point
// further along those axes. Interpolation adds up these functions. Restriction weighs a residual
// with them, or with functions of its own if the operator is not symmetric.
#pragma once

#include "solve/multigrid/stencil.h"

#include <bitset>

namespace fusion::solve::multigrid {

using Colours = std::bitset<colours>;

/// Where the functions lie: in a row for each coarse row, with a line for each offset. If the last
/// axis is coarsened, such a line holds the coarse points in their own order, as half a fine line
/// does. If not, it has two halves like any other.
class Coarsening {
public:
  Coarsening(const Mesh &fine, Axes axes);

  int halves() const { return axes[2] ? 1 : 2; }
  Index elements() const { return std::ssize(support) * line(); }
  Index line() const { return halves() * fine.half(); }
  Index line_of(Offset o) const { return lines[number_of(o)] * line(); }
  bool reaches(Offset o) const;
  /// The values at `o` of the functions of some coarse points, counted as in `Mesh::slot`.
  Slot slot(Offset o, Offset from) const;

  /// The index of a coarse point's own fine point, and that of the coarse point at or before one.
  Index fine_index(int axis, Index coarse_index) const { return coarse_index << axes[axis]; }
  Index coarse_index(int axis, Index fine_index) const { return fine_index >> axes[axis]; }

  /// The coarse points of row `(i, j)` whose neighbour towards `side` is across a seam, and so is
  /// itself a coarse point.
  Interval at_seam(int axis, int side, Index i, Index j, int parity) const;
  /// Clears the functions of a row where they cross seams, and fills its margins.
  template <class Real>
  void finish(Real *row, Index i, Index j) const;

  Mesh fine, coarse;
  Axes axes;
  std::vector<Offset> support;

private:
  std::array<int, most_offsets> lines{};
};

template <class Real>
struct Basis : Coarsening {
  /// Its rows are yet to be built.
  Basis(Arena &arena, Coarsening coarsening, bool symmetric)
      : Coarsening(std::move(coarsening)), symmetric(symmetric),
        rows(arena, coarse, (symmetric ? 1 : 2) * elements(), 1) {}

  /// How far the functions of restriction lie after those of interpolation.
  Index restriction() const { return symmetric ? 0 : elements(); }

  bool symmetric;
  Rows<Real> rows;
};

/// Weighs the residual at the points of some colours; that at the others is zero.
template <class Real>
class Restriction {
public:
  Restriction(const Basis<Real> &basis, Colours nonzero);
  void run(Rows<Real> &coarse, const Rows<Real> &residual, Index fine_slice) const;

private:
  const Basis<Real> &basis;
  std::array<Products, colours> products; ///< By the colour of a coarse point's own fine point.
};

/// Adds a correction to the points of some colours.
template <class Real>
class Interpolation {
public:
  Interpolation(const Basis<Real> &basis, Colours needed);
  void run(Rows<Real> &fine, const Rows<Real> &coarse, Index fine_slice) const;

private:
  const Basis<Real> &basis;
  std::array<Products, colours> products; ///< Their values count in a table of two rows by two.
};

} // namespace fusion::solve::multigrid
