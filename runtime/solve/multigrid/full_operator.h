// An operator that cycles cannot take, being wide or complex, and one that can stand in for it.
#pragma once

#include "solve/multigrid/space.h"

namespace fusion::solve::multigrid {

/// Keeps nothing of the equations but their frame. Its vectors are zero where there is no equation.
class FullOperator {
public:
  /// Collective.
  FullOperator(Arena &arena, const Equations &equations);

  /// Compact equations, whose coefficients lie in `spare`. Each row is turned, and its far terms
  /// move to the nearest neighbour on their side. Only real parts are kept, but the diagonal gains
  /// the size of the imaginary part of the row's sum. So `-lap(u) + 1i*k*u` becomes
  /// `-lap(u) + |k|*u`, which is within a factor of 1.42 of it on every wave.
  Equations stand_in(Arena &spare, const Equations &equations) const;
  /// Gives each point the turn that makes its row's diagonal real.
  void turn(Rows<double> &to, const Rows<double> &from) const;

  /// Collective. `to += factor * operator * x`, where `x` has `depth()` ghost slices.
  void add_product(Rows<double> &to, Rows<double> &x, double factor) const;
  /// `to = diagonal * x`.
  void multiply_by_diagonal(Rows<double> &to, const Rows<double> &x) const;

  void load(Rows<double> &to, const Window &from) const;
  /// Sets only the points that have an equation.
  void store(const Window &to, const Rows<double> &from) const;

  int depth() const { return frame.reach[0]; }

  const Space space;

private:
  /// Where the coefficients towards an offset start, in a row of `weights`.
  Index run_of(Offset o) const;
  void read_row(double *row, const Equations &equations, Index i, Index j) const;
  /// `to[k] += factor * weight[k] * x[k + step]`, along a row.
  void add_along(double *to, const double *weight, const double *x, int step, double factor) const;
  Number turn_at(Index i, Index j, Index k) const;

  const Frame &frame;
  std::vector<Offset> offsets; ///< The centre is first.
  Rows<bool> has_equation;
  Rows<double> weights;
};

} // namespace fusion::solve::multigrid
