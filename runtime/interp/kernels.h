// Fits and displaces a bundle of lines, on memory that the caller keeps in cache.
#pragma once

#include "interp/ends.h"

namespace fusion::interp {

/// So many reals of a row are worked on at once, which hides the latency of a recurrence.
constexpr int bundle_reals = 32;

/// Row `i` holds point `i` of each line, and there is room for the coefficients past the ends. A
/// line gets the same bits in any column, and from any width of vector.
struct Rows {
  double *start; ///< Of row 0.
  int reals;     ///< `bundle_reals`, or else 1 or 2.
  int vector_bits;
};

/// Turns values into coefficients.
void fit_rows(const Recipe &recipe, const Rows &rows);

struct Displacement {
  Interpolant interpolant;
  bool wraps;
  const double *distances; ///< For each column, in points.
  double *scratch;         ///< Of `scratch_rows` vectors.

  static Index scratch_rows(Index points) { return 3 * points + 2 * most_taps; }
};

/// Replaces values by those of their interpolant, so far along.
void displace_rows(const Recipe &recipe, const Rows &rows, const Displacement &displacement);

} // namespace fusion::interp
