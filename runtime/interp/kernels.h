// Fits and displaces a bundle of lines, on memory that the caller keeps in cache.
#pragma once

#include "interp/ends.h"
#include "lines/vectors.h"

namespace fusion::interp {

/// So many reals of a row are worked on at once, which hides the latency of a recurrence.
constexpr int bundle_reals = 32;

/// Row `i` holds point `i` of each line.
struct Table {
  double *start; ///< Of row 0.
  Index step;
};

/// A line gets the same bits in any column, and from any width of vector.
struct Rows {
  Table values, coefficients; ///< The second has room past the ends, and may be the first.
  int reals;                  ///< `bundle_reals`, or else 1 or 2.
  int vector_bits;
};

/// Turns values into coefficients.
void fit_rows(const Recipe &recipe, const Rows &rows);

/// As many cache lines as a line has points, which are fetched during the arithmetic.
struct Upcoming {
  const std::byte *start;
  Index stride;
};

struct Displacement {
  Interpolant interpolant;
  bool wraps;
  const double *distances; ///< For each column, in points.
  Table results;           ///< May be either of the other tables.
  double *scratch;         ///< Of `scratch_rows` vectors.
  Upcoming next[bundle_reals / lines::group_lanes] = {};

  static Index scratch_rows(Index points) { return 3 * points + 2 * most_taps; }
};

/// Fits, and then evaluates the interpolant so far along.
void displace_rows(const Recipe &recipe, const Rows &rows, const Displacement &displacement);

} // namespace fusion::interp
