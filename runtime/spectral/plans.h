// FFTW's plans for a few lines at a time, and the cache of their wisdom.
#pragma once

#include "comm/communicator.h"
#include "spectral/frame.h"

#include <map>
#include <string>

struct fftw_plan_s;

namespace fusion::spectral {

/// A group of lines, its *lanes*, as FFTW sees it. The lines lie `pitch` apart on the space side.
///
/// FFTW does only the first steps of a transform, and `Taps` do the last for just the modes that
/// are kept. A real line of even length is taken as a complex one of half the length. If few modes
/// are kept, a line is also dealt out into several *strands*, each with a short transform.
struct LineShape {
  static constexpr int most_lanes = 16;

  LineShape(Index points, Element element, Index strands = 1);

  /// The shape in which it is cheapest to find `width` of `kept` modes in each line, if the
  /// taps have such vectors.
  LineShape pruned_to(Index width, Index kept, int vector_bits) const;

  bool is_halved() const { return element == Element::real && points % 2 == 0; }
  /// Whether FFTW has straight-line code for it, which leaves nothing to choose.
  bool is_one_step() const;
  Index spectrum_bytes() const;

  Index points;
  Element element;
  Index strands;
  Index bins; ///< The complex values of one strand's spectrum.
  int lanes;  ///< One, or a multiple of four.
  Index pitch, bin_stride, strand_stride,
      lane_stride; ///< In bytes; the strides are the spectrum's.
};

/// Both ways for one shape. Any thread may run them, on memory aligned to 16 bytes. They destroy
/// their input, and do not normalise.
class LinePlans {
public:
  /// By FFTW's estimate, which is the same on every rank and in every run.
  explicit LinePlans(const LineShape &shape);
  /// Collective. By timing on one rank, so that copies of data still keep the same bits. It sets
  /// `wisdom`, from which the same plans can be made again; if that is given, it makes those.
  LinePlans(const LineShape &shape, Communicator &ranks, std::string &wisdom);

  void forward(std::byte *lines, std::byte *spectrum) const;
  void inverse(std::byte *spectrum, std::byte *lines) const;

private:
  struct Destroy {
    void operator()(fftw_plan_s *plan) const;
  };

  void plan(const LineShape &shape, unsigned rigour);

  bool is_complex = true;
  std::unique_ptr<fftw_plan_s, Destroy> there, back;
};

/// The plans of a run, each made once.
class Plans {
public:
  /// Collective. Times FFTW's candidates for a shape, if that could gain anything.
  void measure(const LineShape &shape, Communicator &ranks);
  /// The measured plans if there are any, and else estimated ones.
  const LinePlans &get(const LineShape &shape);

  /// For each measured shape. Checkpoints carry it, so that a restart rounds as its run did.
  std::map<std::string, std::string> wisdom;

private:
  std::map<std::tuple<Index, Element, Index>, LinePlans> measured, estimated;
};

} // namespace fusion::spectral
