// The last step of a forward transform and the first of an inverse one, for the kept modes alone.
#pragma once

#include "lines/vectors.h"
#include "spectral/lookahead.h"
#include "spectral/plans.h"
#include "spectral/problem.h"

namespace fusion::spectral {

/// Where each lane of a group has index 0, and the bytes from one index to the next.
struct Lanes {
  std::byte *starts[LineShape::most_lanes];
  Index stride;
};

/// Ties each kept mode `X` to two bins of every strand's spectrum `Z`. Going forward, `X` is the
/// sum over the strands of `a Z[p] + b conj(Z[q])`. Going back, `Z[p] += a X` and `Z[q] += b
/// conj(X)`, with other factors. A complex line has no `b`.
class Taps {
public:
  /// `way` is forward, which divides by the number of points, or inverse. `halved` says that each
  /// mode stands for its negative too.
  Taps(const LineShape &shape, const Modes &kept, Way way, bool halved);

  /// Finds the `active` modes, which are given by position.
  void take(std::byte *spectrum, const Lanes &modes, Interval active, Lookahead &ahead) const;
  /// Makes the spectrum in which all other modes are zero.
  void put(std::byte *spectrum, const Lanes &modes, Interval active, Lookahead &ahead) const;

  Index count() const { return std::ssize(bins); }

  LineShape shape;
  int vector_bits = widest_vector_bits();
  std::vector<std::array<Index, 2>> bins; ///< `p` and `q`, in bytes.
  std::vector<Complex> factors;           ///< By mode and strand, `a` and then any `b`.
};

} // namespace fusion::spectral
