// Transforms along one dimension, a group of lines at a time, and keeps only some of the modes.
#pragma once

#include "spectral/multiplier.h"
#include "spectral/plans.h"

namespace fusion::spectral {

/// Ties a kept mode `X` to the bins `Z` of FFTW's spectrum. Going forward,
/// `X = a Z[p] + b conj(Z[q])`; going back, `Z[p] += a X` and `Z[q] += b conj(X)`. A complex line
/// has no second term, and a real `a`.
struct Tap {
  Index p, q; ///< In bytes.
  Complex a, b;
};

class Pass {
public:
  /// `order` ends with the pass's dimension. `halved` says that each mode stands for its negative
  /// too.
  Pass(const LineShape &shape, const LinePlans &plans, DimOrder order, const Modes &kept,
       bool halved);

  /// What one thread needs for `run`.
  static Index scratch_bytes(const LineShape &shape, Index modes);

  /// Transforms the lines of `box`, which gives their modes by position: others are dropped going
  /// forward, and zero going back. Going both ways, it applies `multiplier` in between, and `from`
  /// may be `to`. It may destroy `from`.
  void run(Way way, const Box &box, const View &from, const View &to, const Multiplier *multiplier,
           std::byte *scratch) const;

private:
  /// Where each lane of a group has index 0, and the bytes from one index to the next.
  struct Lanes {
    std::byte *starts[LineShape::most_lanes];
    Index stride;
  };

  bool suits_fftw(const Lanes &lines) const;
  void forward(const Lanes &lines, const Lanes &modes, Interval active, std::byte *scratch) const;
  void inverse(const Lanes &modes, const Lanes &lines, Interval active, std::byte *scratch) const;
  void filter(const Lanes &from, const Lanes &to, const Band *const *bands, Element element,
              std::byte *scratch) const;

  LineShape shape;
  const LinePlans *plans;
  DimOrder order;
  std::vector<Tap> forward_taps, inverse_taps;
};

} // namespace fusion::spectral
