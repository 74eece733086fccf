// An interpolant along one axis, whose points lie at 0, 1, ..., n - 1.
#pragma once

#include "core/strided.h"
#include "fusion/interp.h"

namespace fusion::interp {

constexpr int most_taps = 8;

/// The coefficients that make up the value at one position, and their weights.
struct Taps {
  Index indices[most_taps];
  double weights[most_taps];
};

class Scheme {
public:
  /// The degree is odd, and less than `points` unless the axis wraps.
  Scheme(Interpolant interpolant, int degree, Index points, bool wraps);

  int taps() const { return degree + 1; }
  /// If not, the coefficients are the values.
  bool is_spline() const { return spline; }
  /// Turns the values of a line of reals into coefficients.
  void fit(Row line) const;
  /// The position wraps, or else is clamped. If it is no number, neither are the weights.
  Taps at(double position) const;

private:
  double knot(Index number) const;
  void spline_weights(double position, Index first, double *weights) const;
  void lagrange_weights(double position, double *weights) const;
  /// The first coefficient that bears on a position in range, before wrapping.
  Index first_tap(double position) const;
  /// The entry of the factors at a row, and a column within `degree` of it.
  Index entry(Index row, Index column) const { return row * 2 * degree + degree + column; }
  void factor();
  void fit_periodic(Row line) const;

  int degree;
  Index n;
  bool wraps, spline;
  std::vector<double> factors; ///< L and U of a not-a-knot spline, with U's diagonal inverted.
};

} // namespace fusion::interp
