// A filter's multiplier: where it is not zero, and its values there.
#pragma once

#include "spectral/frame.h"
#include "spectral/route.h"

namespace fusion::spectral {

/// The least interval that holds two, either of which may be empty.
inline Interval hull(Interval a, Interval b) {
  if (a.empty() || b.empty())
    return a.empty() ? b : a;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// Finds the modes at which a multiplier is not zero, somewhere in a part of the batch.
class Survey {
public:
  /// Looks at one of `parts` parts of the modes, at the batch points of `box`. It needs no MPI.
  Survey(const Problem &problem, const Launch &multiplier, const Box &box, int parts, int part);

  /// For each index of each mode axis in turn, whether it was found. Parts combine by "or".
  std::vector<std::uint8_t> found;

  /// On real data it holds the negative of each mode too. No transformed dimension's is empty.
  Support support() const;

private:
  const Problem &problem;
};

/// The multiplier along one line of the last pass.
struct Band {
  Interval modes; ///< By position among those kept. Outside them it is zero.
  const double *values;

  /// Multiplies a line's `active` modes, which include the band's.
  void apply(Complex *line, Interval active, Element element) const;
};

/// The multiplier in effect on one box of the mode side. On real data that is
/// `(M(m) + conj(M(-m)))/2`.
class Multiplier {
public:
  /// Has room for any values, but touches only as much of `memory` as its bands take.
  Multiplier(const Problem &problem, const Route &route, const Box &box, std::byte *memory);
  static Index bytes_for(const Problem &problem, const Route &route, const Box &box);

  void evaluate(const Launch &launch);

  Element element() const { return problem.multiplier; }
  /// The `Band` of each line.
  const View &bands() const { return table; }
  /// How many modes a group of so many lines needs on average, if it needs any.
  Index usual_width(const DimOrder &order, int lanes) const;
  /// Shrinks `part`, along `dims`, to the lines whose bands are not empty.
  void narrow(Box &part, std::span<const int> dims) const;

private:
  class Evaluator;

  const Problem &problem;
  const Route &route;
  Box box; ///< One point along the dimensions that the multiplier lacks.
  View table;
  double *values;
};

} // namespace fusion::spectral
