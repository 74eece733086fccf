#include "spectral/pass.h"

#include "fusion/simd.h"

#include <cmath>
#include <complex>
#include <cstring>
#include <numbers>

// The runtime is built for any processor. These loops gain from wider vectors, and give the same
// bits with them.
#ifdef __x86_64__
#define FUSION_WIDE [[gnu::target_clones("avx", "default")]]
#else
#define FUSION_WIDE
#endif

namespace fusion::spectral {
namespace {

Tap tap_of(const LineShape &shape, Index mode, Way way, long double scale) {
  using Wide = std::complex<long double>;
  const auto bin = [&](Index number) {
    return (number % shape.bins + shape.bins) % shape.bins * shape.bin_stride;
  };
  const auto scaled = [&](Wide value) {
    return Complex{static_cast<double>(value.real() * scale),
                   static_cast<double>(value.imag() * scale)};
  };
  if (shape.element == Element::complex)
    return {bin(mode), 0, scaled(1), {}};
  if (shape.is_folded()) {
    // The even points went in as real parts, and the odd ones as imaginary parts.
    const long double angle = -2 * std::numbers::pi_v<long double> * mode / shape.points;
    const Wide turn = 2 * mode % shape.points == 0 ? Wide(0, mode == 0 ? 1 : -1)
                                                   : Wide(-std::sin(angle), std::cos(angle));
    const Wide a = (1.L - turn) / 2.L, b = (1.L + turn) / 2.L;
    return {bin(mode), bin(-mode), scaled(way == Way::forward ? a : std::conj(a)), scaled(b)};
  }
  // FFTW's real transforms have no negative modes, and count the positive ones twice going back.
  const long double share = way == Way::forward && mode != 0 ? 1 : 0.5;
  return {bin(std::abs(mode)), bin(std::abs(mode)), scaled(mode >= 0 ? share : 0),
          scaled(mode <= 0 ? share : 0)};
}

// Two lanes make a vector.
struct Pair {
  std::byte *low, *high;

  FUSION_INLINE void load(Real4 &value, Index offset) const {
    Real2 first, second;
    std::memcpy(&first, low + offset, sizeof first);
    std::memcpy(&second, high + offset, sizeof second);
    value = __builtin_shufflevector(first, second, 0, 1, 2, 3);
  }

  FUSION_INLINE void store(const Real4 &value, Index offset) const {
    const Real2 first = __builtin_shufflevector(value, value, 0, 1),
                second = __builtin_shufflevector(value, value, 2, 3);
    std::memcpy(low + offset, &first, sizeof first);
    std::memcpy(high + offset, &second, sizeof second);
  }
};

/// Adds `factor * z`, or `factor * conj(z)`.
template <bool Conjugate>
FUSION_INLINE void add_product(Real4 &sum, Complex factor, const Real4 &z) {
  const double re = factor.re, im = factor.im;
  const Real4 swapped = __builtin_shufflevector(z, z, 1, 0, 3, 2);
  sum += Conjugate ? z * Real4{re, -re, re, -re} + swapped * im
                   : z * re + swapped * Real4{-im, im, -im, im};
}

template <class Visit>
FUSION_INLINE void for_each_tap(const LineShape &shape, const Tap *taps, Interval active,
                                std::byte *spectrum, std::byte *const *modes, Index stride,
                                const Visit &visit) {
  const int lanes = shape.lanes, next = lanes > 1 ? 1 : 0;
  const Index lane_stride = shape.lane_stride;
  for (Index mode = active.begin; mode < active.end; ++mode) {
    const Tap tap = taps[mode];
    for (int lane = 0; lane < lanes; lane += 2)
      visit(tap, Pair{spectrum + lane * lane_stride, spectrum + (lane + next) * lane_stride},
            Pair{modes[lane] + mode * stride, modes[lane + next] + mode * stride});
  }
}

FUSION_WIDE void take_modes(const LineShape &shape, const Tap *taps, Interval active,
                            std::byte *spectrum, std::byte *const *modes, Index stride) {
  const bool real = shape.element == Element::real;
  for_each_tap(shape, taps, active, spectrum, modes, stride,
               [real](const Tap &tap, Pair bins, Pair mode) __attribute__((always_inline)) {
                 Real4 z, x{};
                 bins.load(z, tap.p);
                 if (!real)
                   return mode.store(z * tap.a.re, 0);
                 add_product<false>(x, tap.a, z);
                 bins.load(z, tap.q);
                 add_product<true>(x, tap.b, z);
                 mode.store(x, 0);
               });
}

FUSION_WIDE void put_modes(const LineShape &shape, const Tap *taps, Interval active,
                           std::byte *spectrum, std::byte *const *modes, Index stride) {
  const bool real = shape.element == Element::real;
  for_each_tap(shape, taps, active, spectrum, modes, stride,
               [real](const Tap &tap, Pair bins, Pair mode) __attribute__((always_inline)) {
                 Real4 z, x;
                 mode.load(x, 0);
                 if (!real)
                   return bins.store(x * tap.a.re, tap.p);
                 bins.load(z, tap.p);
                 add_product<false>(z, tap.a, x);
                 bins.store(z, tap.p);
                 bins.load(z, tap.q);
                 add_product<true>(z, tap.b, x);
                 bins.store(z, tap.q);
               });
}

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

/// A thread's scratch holds a group's spectrum, its lines, and its kept modes.
Index lines_offset(const LineShape &shape) { return shape.spectrum_bytes(); }
Index modes_offset(const LineShape &shape) {
  return lines_offset(shape) + shape.lanes * shape.pitch;
}

} // namespace

Pass::Pass(const LineShape &shape, const LinePlans &plans, DimOrder order, const Modes &kept,
           bool halved)
    : shape(shape), plans(&plans), order(std::move(order)) {
  for (const Index mode : kept) {
    const bool twice = halved && 2 * mode % shape.points != 0;
    forward_taps.push_back(tap_of(shape, mode, Way::forward, 1.L / shape.points));
    inverse_taps.push_back(tap_of(shape, mode, Way::inverse, twice ? 2 : 1));
  }
}

Index Pass::scratch_bytes(const LineShape &shape, Index modes) {
  return modes_offset(shape) + modes * shape.lanes * Index{sizeof(Complex)};
}

bool Pass::suits_fftw(const Lanes &lines) const {
  bool suits = lines.stride == bytes_of(shape.element) &&
               reinterpret_cast<std::uintptr_t>(lines.starts[0]) % sizeof(Complex) == 0;
  for (int lane = 1; lane < shape.lanes; ++lane)
    suits &= lines.starts[lane] == lines.starts[0] + lane * shape.pitch;
  return suits;
}

void Pass::forward(const Lanes &lines, const Lanes &modes, Interval active,
                   std::byte *scratch) const {
  if (active.empty())
    return;
  std::byte *input = lines.starts[0];
  if (!suits_fftw(lines)) {
    input = scratch + lines_offset(shape);
    stage<true>(shape, input, lines.starts, lines.stride);
  }
  plans->forward(input, scratch);
  take_modes(shape, forward_taps.data(), active, scratch, modes.starts, modes.stride);
}

void Pass::inverse(const Lanes &modes, const Lanes &lines, Interval active,
                   std::byte *scratch) const {
  const bool direct = suits_fftw(lines);
  std::byte *output = direct ? lines.starts[0] : scratch + lines_offset(shape);
  if (active.empty()) {
    std::memset(output, 0,
                (shape.lanes - 1) * shape.pitch + shape.points * bytes_of(shape.element));
  } else {
    if (shape.element == Element::real || active.size() < shape.bins)
      std::memset(scratch, 0, shape.spectrum_bytes());
    put_modes(shape, inverse_taps.data(), active, scratch, modes.starts, modes.stride);
    plans->inverse(scratch, output);
  }
  if (!direct)
    stage<false>(shape, output, lines.starts, lines.stride);
}

void Pass::filter(const Lanes &from, const Lanes &to, const Band *const *bands, Element element,
                  std::byte *scratch) const {
  Interval active{0, 0};
  Lanes modes; // NOLINT(cppcoreguidelines-pro-type-member-init): only `lanes` are used.
  modes.stride = sizeof(Complex);
  for (int lane = 0; lane < shape.lanes; ++lane) {
    active = hull(active, bands[lane]->modes);
    modes.starts[lane] =
        scratch + modes_offset(shape) + lane * std::ssize(forward_taps) * modes.stride;
  }
  forward(from, modes, active, scratch);
  for (int lane = 0; lane < shape.lanes; ++lane)
    bands[lane]->apply(reinterpret_cast<Complex *>(modes.starts[lane]), active, element);
  inverse(modes, to, active, scratch);
}

void Pass::run(Way way, const Box &box, const View &from, const View &to,
               const Multiplier *multiplier, std::byte *scratch) const {
  const int dim = order.back();
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only `lanes` are used.
  Lanes sources, targets;
  const Band *bands[LineShape::most_lanes];
  sources.stride = from.strides[dim];
  targets.stride = to.strides[dim];
  int count = 0;
  std::array<std::byte *, 3> latest{};
  const auto add = [&](const std::array<std::byte *, 3> &places) {
    latest = places;
    sources.starts[count] = places[0];
    targets.starts[count] = places[1];
    bands[count] = reinterpret_cast<const Band *>(places[2]);
    if (++count < shape.lanes)
      return;
    count = 0;
    if (way == Way::forward)
      forward(sources, targets, box[dim], scratch);
    else if (way == Way::inverse)
      inverse(sources, targets, box[dim], scratch);
    else
      filter(sources, targets, bands, multiplier->element(), scratch);
  };
  for_each_point<3>(std::span(order).first(order.size() - 1), box,
                    {&from, &to, way == Way::both ? &multiplier->bands() : &to}, add);
  // The last line fills up its group, so that one plan does all and every line gets the same sums.
  while (count > 0)
    add(latest);
}

} // namespace fusion::spectral
