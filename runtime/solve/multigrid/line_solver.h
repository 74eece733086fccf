// The tridiagonal systems that couple the points of each row, where a slice is one row.
#pragma once

#include "solve/multigrid/stencil.h"

namespace fusion::solve::multigrid {

/// Gaussian elimination without pivoting. A point whose pivot vanishes is set to zero.
class LineSolver {
public:
  /// `singular` says that each row's system takes no notice of a constant.
  LineSolver(Arena &arena, const Stencil<double> &op, bool singular);

  /// Replaces the right side in a line by the solution.
  void solve(Index i, double *line) const;

private:
  /// The factors of a row lie one after another, each in the order of the points. A periodic row's
  /// last point is eliminated last, with a full column and a full row of its own.
  enum Factor : std::uint8_t { lower, inverse, upper, last_column, last_row };

  void factor(double *factors, const Stencil<double> &op, Index i, bool singular) const;

  Mesh mesh;
  bool wraps;
  Rows<double> rows;
};

} // namespace fusion::solve::multigrid
