// Transforms along one dimension, a group of lines at a time, and keeps only some of the modes.
#pragma once

#include "spectral/multiplier.h"
#include "spectral/taps.h"

namespace fusion::spectral {

class Pass {
public:
  /// `order` ends with the pass's dimension. `halved` says that each mode stands for its negative
  /// too.
  Pass(const LineShape &shape, const LinePlans &plans, DimOrder order, const Modes &kept,
       bool halved);

  int lanes() const { return shape.lanes; }
  Index strands() const { return shape.strands; }
  /// What one thread needs for `run`, with any number of strands.
  static Index scratch_bytes(const LineShape &shape, Index modes);

  /// Transforms the lines of `box`, which gives their modes by position: others are dropped going
  /// forward, and zero going back. Going both ways, it applies `multiplier` in between, and `from`
  /// may be `to`. It may destroy `from`.
  void run(Way way, const Box &box, const View &from, const View &to, const Multiplier *multiplier,
           std::byte *scratch, Lookahead &ahead) const;

private:
  bool suits_fftw(const Lanes &lines) const;
  /// Gives where in the scratch FFTW has put it.
  std::byte *to_spectrum(const Lanes &lines, std::byte *scratch) const;
  /// With every mode of a complex line kept, a real multiplier needs no taps.
  void filter_in_place(const Lanes &from, const Lanes &to, const Band *const *bands,
                       std::byte *scratch) const;
  void forward(const Lanes &lines, const Lanes &modes, Interval active, std::byte *scratch,
               Lookahead &ahead) const;
  void inverse(const Lanes &modes, const Lanes &lines, Interval active, std::byte *scratch,
               Lookahead &ahead) const;
  void filter(const Lanes &from, const Lanes &to, const Band *const *bands, Element element,
              std::byte *scratch, Lookahead &ahead) const;

  LineShape shape;
  const LinePlans *plans;
  DimOrder order;
  Taps forward_taps, inverse_taps;
};

} // namespace fusion::spectral
