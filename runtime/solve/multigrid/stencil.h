// An operator on a mesh, as a line of coefficients for each offset.
#pragma once

#include "solve/multigrid/kernels.h"
#include "solve/multigrid/rows.h"

namespace fusion::solve::multigrid {

using OffsetTest = std::function<bool(Offset)>;

inline bool any_offset(Offset) { return true; }

/// Which coefficients an operator has, and where they lie in its rows.
class Pattern {
public:
  /// The offsets rise, and include the centre and the opposite of each. A symmetric operator stores
  /// only those from the centre on, and finds the others at the points that they reach.
  Pattern(Mesh mesh, std::vector<Offset> offsets, bool symmetric);

  bool has(Offset o) const { return present[number_of(o)]; }
  /// Whether it reaches only along the axes.
  bool is_star() const;
  std::span<const Offset> stored() const {
    return std::span(offsets).subspan(symmetric ? offsets.size() / 2 : 0);
  }
  Index elements() const { return std::ssize(stored()) * mesh.line(); }
  /// Where the line of a stored offset starts.
  Index line_of(Offset o) const { return lines[number_of(o)] * mesh.line(); }

  /// The coefficients towards `o` of the points at `from`, which counts as in `Mesh::slot`.
  Slot slot(Offset o, Offset from) const;
  std::vector<Slot> slots(Offset from, const OffsetTest &counts) const;
  /// Those that add up to the collapsed coupling along an axis, a step of -1 or 1 away.
  std::vector<Slot> side(Offset from, int axis, int step) const {
    return slots(from, [=](Offset o) { return o[axis] == step; });
  }
  /// Some of the terms of the operator times a vector, for half of a row.
  Products products(int parity, const OffsetTest &counts) const;

  Mesh mesh;
  std::vector<Offset> offsets;
  bool symmetric;

private:
  std::array<bool, most_offsets> present{};
  std::array<int, most_offsets> lines{};
};

/// A point with no equation has zeros in its row and in its column.
template <class Real>
struct Stencil : Pattern {
  /// Its rows are yet to be built or allocated.
  Stencil(Arena &arena, Pattern pattern)
      : Pattern(std::move(pattern)), rows(arena, mesh, elements(), margin) {}

  const Real *diagonal(Index i, Index j, int parity) const {
    return rows(i, j) + line_of(centre) + parity * mesh.half();
  }

  /// `out = start + sign * products`, on half of a row.
  void apply(Real *out, const Real *start, int sign, const Products &products, const Rows<Real> &x,
             Index i, Index j, int parity) const {
    evaluate(Sum<Real, Real>{out, mesh.count(parity), rows.around(i, j), x.around(i, j), products,
                             sign, start});
  }

  Rows<Real> rows;
};

/// Collective. The operator times a factor, in single precision.
Stencil<float> narrowed(Arena &arena, const Stencil<double> &op, double factor);

} // namespace fusion::solve::multigrid
