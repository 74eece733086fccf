// FFTW's plans for a few lines at a time, and the cache of their wisdom.
#pragma once

#include "comm/communicator.h"
#include "spectral/frame.h"

#include <map>

struct fftw_plan_s;

namespace fusion::spectral {

/// A group of lines, its *lanes*, as FFTW sees it. The lines lie `pitch` apart on the space side.
///
/// A real line of even length goes through a complex transform of half its length. The step that
/// unfolds the result is then ours, and is made only for the modes that are kept.
struct LineShape {
  static constexpr int most_lanes = 16;

  LineShape(Index points, Element element);

  bool is_folded() const { return element == Element::real && points % 2 == 0; }
  Index spectrum_bytes() const;

  Index points;
  Element element;
  Index bins;                           ///< The complex values of one line's spectrum.
  int lanes;                            ///< One, or an even number.
  Index pitch, bin_stride, lane_stride; ///< In bytes; the last two are the spectrum's.
};

/// Both ways for one shape. Any thread may run them, on memory aligned to 16 bytes. They destroy
/// their input, and do not normalise.
class LinePlans {
public:
  /// Collective. Every rank gets the same plans, so that copies of data keep the same bits.
  LinePlans(const LineShape &shape, bool measure, Communicator &ranks);

  void forward(std::byte *lines, std::byte *spectrum) const;
  void inverse(std::byte *spectrum, std::byte *lines) const;

private:
  struct Destroy {
    void operator()(fftw_plan_s *plan) const;
  };

  void plan(const LineShape &shape, unsigned rigour);

  bool is_complex;
  std::unique_ptr<fftw_plan_s, Destroy> there, back;
};

/// The plans of a run, each made once.
class Plans {
public:
  /// Collective the first time that it is given these values. `worth_measuring` says that there is
  /// enough work to pay for timing FFTW's candidates.
  const LinePlans &get(Index points, Element element, bool worth_measuring, Communicator &ranks);

private:
  std::map<std::tuple<Index, Element, bool>, LinePlans> made;
};

} // namespace fusion::spectral
