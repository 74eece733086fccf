// What makes an interpolant's coefficients special at the ends of an axis.
#pragma once

#include "fusion/interp.h"

#include <vector>

namespace fusion::interp {

/// A weighted sum of some rows of a line.
struct Stencil {
  struct Tap {
    Index row;
    double weight;
  };
  std::vector<Tap> taps;
};

/// How to turn the values `f[0 .. n)` of a line into coefficients `c[-reach .. n + reach]`.
///
/// A spline's come from two recurrences, with `k` from 1 to `reach`:
///
///     y[i] = gain f[i] + sum of feedback[k - 1] y[i - k]     rising from 0
///     c[i] = y[i]      + sum of feedback[k - 1] c[i + k]     falling from n - 1 to -reach
///
/// They hold whatever the ends are, which decide only how each starts.
struct Recipe {
  /// The degree is odd, and less than `points` unless the axis wraps.
  Recipe(Interpolant interpolant, int degree, Index points, bool wraps);

  Index points;
  int reach;
  bool recurs; ///< If not, the coefficients of the points are their values.
  double gain = 1;
  std::vector<double> feedback;
  std::vector<Stencil> before; ///< Rows `-reach .. 0` of `y`, or else of `c`, from `f`.
  std::vector<Stencil> after;  ///< Rows `n .. n + reach` of `c`, from `y`, or else from `f`.
  /// The row of `c` that the last one repeats. If the axis has ends, its weight is always zero.
  Index last_like;
};

} // namespace fusion::interp
