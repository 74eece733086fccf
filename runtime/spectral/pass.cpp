#include "spectral/pass.h"

#include <cstring>

namespace fusion::spectral {
namespace {

/// Copies between lanes anywhere and the lines that FFTW expects.
template <bool Gather>
void stage(const LineShape &shape, std::byte *lines, std::byte *const *starts, Index stride) {
  const auto carry = [&]<Index Size>() {
    const int lanes = shape.lanes;
    const Index points = shape.points, pitch = shape.pitch;
    for (Index point = 0; point < points; ++point)
      for (int lane = 0; lane < lanes; ++lane) {
        std::byte *own = lines + lane * pitch + point * Size,
                  *other = starts[lane] + point * stride;
        std::memcpy(Gather ? own : other, Gather ? other : own, Size);
      }
  };
  if (shape.element == Element::real)
    carry.template operator()<sizeof(double)>();
  else
    carry.template operator()<sizeof(Complex)>();
}

/// A thread's scratch holds a group's lines, its kept modes, and its spectrum.
Index modes_offset(const LineShape &shape) { return shape.lanes * shape.pitch; }
Index spectrum_offset(const LineShape &shape, Index modes) {
  return modes_offset(shape) + modes * shape.lanes * Index{sizeof(Complex)};
}

} // namespace

Pass::Pass(const LineShape &shape, const LinePlans &plans, DimOrder order, const Modes &kept,
           bool halved)
    : shape(shape), plans(&plans), order(std::move(order)),
      forward_taps(shape, kept, Way::forward, halved),
      inverse_taps(shape, kept, Way::inverse, halved) {}

Index Pass::scratch_bytes(const LineShape &shape, Index modes) {
  // The padding between the bins of strands is at most a quarter.
  return spectrum_offset(shape, modes) + shape.spectrum_bytes() * 5 / 4;
}

bool Pass::suits_fftw(const Lanes &lines) const {
  bool suits = lines.stride == bytes_of(shape.element) &&
               reinterpret_cast<std::uintptr_t>(lines.starts[0]) % sizeof(Complex) == 0;
  for (int lane = 1; lane < shape.lanes; ++lane)
    suits &= lines.starts[lane] == lines.starts[0] + lane * shape.pitch;
  return suits;
}

std::byte *Pass::to_spectrum(const Lanes &lines, std::byte *scratch) const {
  std::byte *input = lines.starts[0];
  if (!suits_fftw(lines)) {
    input = scratch;
    stage<true>(shape, input, lines.starts, lines.stride);
  }
  std::byte *spectrum = scratch + spectrum_offset(shape, forward_taps.count());
  plans->forward(input, spectrum);
  return spectrum;
}

void Pass::forward(const Lanes &lines, const Lanes &modes, Interval active, std::byte *scratch,
                   Lookahead &ahead) const {
  if (active.empty())
    return;
  forward_taps.take(to_spectrum(lines, scratch), modes, active, ahead);
}

void Pass::inverse(const Lanes &modes, const Lanes &lines, Interval active, std::byte *scratch,
                   Lookahead &ahead) const {
  const bool direct = suits_fftw(lines);
  std::byte *output = direct ? lines.starts[0] : scratch;
  if (active.empty()) {
    std::memset(output, 0,
                (shape.lanes - 1) * shape.pitch + shape.points * bytes_of(shape.element));
  } else {
    std::byte *spectrum = scratch + spectrum_offset(shape, inverse_taps.count());
    inverse_taps.put(spectrum, modes, active, ahead);
    plans->inverse(spectrum, output);
  }
  if (!direct)
    stage<false>(shape, output, lines.starts, lines.stride);
}

void Pass::filter_in_place(const Lanes &from, const Lanes &to, const Band *const *bands,
                           std::byte *scratch) const {
  std::byte *spectrum = to_spectrum(from, scratch);
  const double scale = forward_taps.factors[0].re;
  const std::array<Index, 2> *bins = forward_taps.bins.data();
  for (int lane = 0; lane < shape.lanes; ++lane) {
    std::byte *line = spectrum + lane * shape.lane_stride;
    const double *values = bands[lane]->values;
    const auto [first, last] = bands[lane]->modes;
    for (const Interval outside : {Interval{0, first}, Interval{last, shape.bins}})
      for (Index mode = outside.begin; mode < outside.end; ++mode)
        simd::store(line + bins[mode][0], Real2{});
#pragma GCC unroll 4
    for (Index mode = first; mode < last; ++mode) {
      std::byte *bin = line + bins[mode][0];
      simd::store(bin, simd::load<Real2>(bin) * scale * values[mode - first]);
    }
  }
  const bool direct = suits_fftw(to);
  plans->inverse(spectrum, direct ? to.starts[0] : scratch);
  if (!direct)
    stage<false>(shape, scratch, to.starts, to.stride);
}

void Pass::filter(const Lanes &from, const Lanes &to, const Band *const *bands, Element element,
                  std::byte *scratch, Lookahead &ahead) const {
  Interval active{0, 0};
  Lanes modes; // NOLINT(cppcoreguidelines-pro-type-member-init): only `lanes` are used.
  modes.stride = sizeof(Complex);
  for (int lane = 0; lane < shape.lanes; ++lane) {
    active = hull(active, bands[lane]->modes);
    modes.starts[lane] = scratch + modes_offset(shape) + lane * forward_taps.count() * modes.stride;
  }
  if (shape.element == Element::complex && shape.strands == 1 && active.size() == shape.bins &&
      element == Element::real && ahead.cursor.each == 0)
    return filter_in_place(from, to, bands, scratch);
  forward(from, modes, active, scratch, ahead);
  for (int lane = 0; lane < shape.lanes; ++lane)
    bands[lane]->apply(reinterpret_cast<Complex *>(modes.starts[lane]), active, element);
  inverse(modes, to, active, scratch, ahead);
}

void Pass::run(Way way, const Box &box, const View &from, const View &to,
               const Multiplier *multiplier, std::byte *scratch, Lookahead &ahead) const {
  const int dim = order.back();
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only `lanes` are used.
  Lanes sources, targets;
  const Band *bands[LineShape::most_lanes];
  sources.stride = from.strides[dim];
  targets.stride = to.strides[dim];
  int count = 0;
  const auto add = [&](std::byte *source, std::byte *target, const Band *band) {
    sources.starts[count] = source;
    targets.starts[count] = target;
    bands[count] = band;
    if (++count < shape.lanes)
      return;
    count = 0;
    if (way == Way::forward)
      forward(sources, targets, box[dim], scratch, ahead);
    else if (way == Way::inverse)
      inverse(sources, targets, box[dim], scratch, ahead);
    else
      filter(sources, targets, bands, multiplier->element(), scratch, ahead);
  };
  for_each_point<3>(std::span(order).first(order.size() - 1), box,
                    {&from, &to, way == Way::both ? &multiplier->bands() : &to},
                    [&](const std::array<std::byte *, 3> &places) {
                      add(places[0], places[1], reinterpret_cast<const Band *>(places[2]));
                    });
  // The last line fills up its group, so that one plan does all and every line gets the same sums.
  while (count > 0)
    add(sources.starts[count - 1], targets.starts[count - 1], bands[count - 1]);
}

} // namespace fusion::spectral
