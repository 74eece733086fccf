#include "spectral/taps.h"

#include "fusion/math.h"

#include <cmath>
#include <complex>
#include <cstring>
#include <numbers>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace fusion::spectral {
namespace {

using Precise = std::complex<long double>;

Index modulo(Index value, Index period) { return (value % period + period) % period; }

/// exp(-2 pi i step/steps), exact at the quarter turns.
Precise root(Index step, Index steps) {
  step = modulo(step, steps);
  constexpr Precise quarters[] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  if (4 * step % steps == 0)
    return quarters[4 * step / steps];
  return std::polar(1.L, -2 * std::numbers::pi_v<long double> * step / steps);
}

Complex rounded(Precise value) {
  return {static_cast<double>(value.real()), static_cast<double>(value.imag())};
}

/// The complex numbers in a vector, one for each of some lanes.
template <class V>
constexpr int width = sizeof(V) / sizeof(Complex);

/// A vector in memory, whose lanes are neighbours.
template <class V>
struct Packed {
  std::byte *start;

  FUSION_INLINE V load(Index offset) const { return simd::load<V>(start + offset); }
  FUSION_INLINE void store(const V &value, Index offset) const {
    std::memcpy(start + offset, &value, sizeof value);
  }
  /// Successive modes are far apart, but the next groups' lanes come straight after these.
  FUSION_INLINE void prefetch(Index offset) const {
    __builtin_prefetch(start + offset + 2 * simd::line * sizeof(double), 0, 2);
  }
};

/// A vector in memory, whose lanes are anywhere. They may coincide.
template <class V>
struct Scattered {
  std::byte *starts[width<V>];

  FUSION_INLINE V load(Index offset) const {
    const auto lane = [&](int number) {
      return reinterpret_cast<const Complex *>(starts[number] + offset);
    };
    if constexpr (width<V> == 1)
      return simd::load<V>(lane(0));
    else if constexpr (width<V> == 2)
      return __builtin_shufflevector(simd::load<Real2>(lane(0)), simd::load<Real2>(lane(1)), 0, 1,
                                     2, 3);
    else
      return __builtin_shufflevector(Scattered<Real4>{{starts[0], starts[1]}}.load(offset),
                                     Scattered<Real4>{{starts[2], starts[3]}}.load(offset), 0, 1, 2,
                                     3, 4, 5, 6, 7);
  }
  FUSION_INLINE void store(const V &value, Index offset) const {
#pragma GCC unroll 4
    for (int lane = 0; lane < width<V>; ++lane) {
      const Real2 one = {value[2 * lane], value[2 * lane + 1]};
      std::memcpy(starts[lane] + offset, &one, sizeof one);
    }
  }
  FUSION_INLINE void prefetch(Index) const {}
};

/// Exchanges the real and imaginary parts, which gives `i conj(z)`.
template <class V>
FUSION_INLINE V crossed(const V &z) {
  if constexpr (width<V> == 1)
    return __builtin_shufflevector(z, z, 1, 0);
  else if constexpr (width<V> == 2)
    return __builtin_shufflevector(z, z, 1, 0, 3, 2);
  else
    return __builtin_shufflevector(z, z, 1, 0, 3, 2, 5, 4, 7, 6);
}

template <class V>
FUSION_INLINE V conjugate(const V &z) {
  constexpr double signs[] = {1, -1, 1, -1, 1, -1, 1, -1};
  return z * simd::load<V>(signs);
}

// Each adds `z * factor` to `sum`. A compiler that was left to fuse these might not do so in all
// the loops below, and a line's bits would then depend on its neighbours in its group.
FUSION_INLINE void add_product(Real2 &sum, const Real2 &z, double factor) {
#ifdef __FP_FAST_FMA
  sum = math::fma(z, simd::splat<Real2>(factor), sum);
#else
  sum += z * factor;
#endif
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] inline void add_product(Real4 &sum, const Real4 &z, double factor) {
  sum = _mm256_fmadd_pd(z, _mm256_set1_pd(factor), sum);
}

[[gnu::target("avx512f")]] inline void add_product(Real8 &sum, const Real8 &z, double factor) {
  sum = _mm512_fmadd_pd(z, _mm512_set1_pd(factor), sum);
}
#endif

/// What a mode's loop needs. `Terms` is the number of factors for each strand, or 0 if there is one
/// strand and its factor is real.
template <class V, int Terms, class Bins>
struct Strands {
  Bins spectrum;
  Index count, stride;

  FUSION_INLINE V take(std::array<Index, 2> bins, const Complex *factors) const {
    if constexpr (Terms == 0)
      return spectrum.load(bins[0]) * factors->re;
    // The parts of the factors are summed apart, so that each term costs no shuffle.
    V a_re{}, a_im{}, b_re{}, b_im{};
#pragma GCC unroll 2
    for (Index strand = 0; strand < count; ++strand, factors += Terms) {
      const Index offset = strand * stride;
      const V z = spectrum.load(bins[0] + offset);
      add_product(a_re, z, factors[0].re);
      add_product(a_im, z, factors[0].im);
      if constexpr (Terms == 2) {
        const V mirror = spectrum.load(bins[1] + offset);
        add_product(b_re, mirror, factors[1].re);
        add_product(b_im, mirror, factors[1].im);
      }
    }
    return (a_re + conjugate(b_re)) + crossed(conjugate(a_im) + b_im);
  }

  FUSION_INLINE void put(const V &x, std::array<Index, 2> bins, const Complex *factors) const {
    if constexpr (Terms == 0)
      return spectrum.store(x * factors->re, bins[0]);
    const V conj_x = conjugate(x), i_x = crossed(conj_x), i_conj_x = crossed(x);
#pragma GCC unroll 2
    for (Index strand = 0; strand < count; ++strand, factors += Terms) {
      const Index offset = strand * stride;
      add_to(bins[0] + offset, x, i_x, factors[0]);
      if constexpr (Terms == 2)
        add_to(bins[1] + offset, conj_x, i_conj_x, factors[1]);
    }
  }

  FUSION_INLINE void add_to(Index bin, const V &x, const V &i_x, const Complex &factor) const {
    V sum = spectrum.load(bin);
    add_product(sum, x, factor.re);
    add_product(sum, i_x, factor.im);
    spectrum.store(sum, bin);
  }
};

template <class V, Way Direction, int Terms, class Bins, class Kept>
FUSION_INLINE void run_modes(const Taps &taps, Bins spectrum, Index count, Kept modes, Index stride,
                             Interval active, Lookahead &shared) {
  const Strands<V, Terms, Bins> strands{spectrum, count, taps.shape.strand_stride};
  const Index step = strands.count * std::max(Terms, 1);
  const Complex *factors = taps.factors.data() + active.begin * step;
  const std::array<Index, 2> *bins = taps.bins.data();
  // A copy can stay in registers.
  Lookahead::Cursor ahead = shared.cursor;
  for (Index mode = active.begin; mode < active.end; ++mode, factors += step) {
    modes.prefetch(mode * stride);
    ahead.step();
    if constexpr (Direction == Way::forward)
      modes.store(strands.take(bins[mode], factors), mode * stride);
    else
      strands.put(modes.load(mode * stride), bins[mode], factors);
  }
  shared.cursor = ahead;
}

template <class V, Way Direction, int Terms>
FUSION_INLINE void run_lanes(const Taps &taps, std::byte *spectrum, const Lanes &modes,
                             Interval active, Lookahead &ahead) {
  const LineShape &shape = taps.shape;
  for (int first = 0; first < shape.lanes; first += width<V>) {
    Scattered<V> bins, kept;
    bool bins_packed = true, kept_packed = true;
    for (int i = 0; i < width<V>; ++i) {
      const int lane = std::min(first + i, shape.lanes - 1);
      bins.starts[i] = spectrum + lane * shape.lane_stride;
      kept.starts[i] = modes.starts[lane];
      bins_packed &= bins.starts[i] == bins.starts[0] + i * sizeof(Complex);
      kept_packed &= kept.starts[i] == kept.starts[0] + i * sizeof(Complex);
    }
    const Packed<V> packed_bins{bins.starts[0]}, packed_kept{kept.starts[0]};
    // The commonest counts of strands get loops of their own.
    if (bins_packed && kept_packed && Terms == 2 && shape.strands == 1)
      run_modes<V, Direction, Terms>(taps, packed_bins, 1, packed_kept, modes.stride, active,
                                     ahead);
    else if (bins_packed && kept_packed && Terms == 2 && shape.strands == 2)
      run_modes<V, Direction, Terms>(taps, packed_bins, 2, packed_kept, modes.stride, active,
                                     ahead);
    else if (bins_packed && kept_packed)
      run_modes<V, Direction, Terms>(taps, packed_bins, shape.strands, packed_kept, modes.stride,
                                     active, ahead);
    else if (bins_packed)
      run_modes<V, Direction, Terms>(taps, packed_bins, shape.strands, kept, modes.stride, active,
                                     ahead);
    else
      run_modes<V, Direction, Terms>(taps, bins, shape.strands, kept, modes.stride, active, ahead);
  }
}

bool only_scales(const LineShape &shape) {
  return shape.element == Element::complex && shape.strands == 1;
}

template <class V, Way Direction>
FUSION_INLINE void run_with(const Taps &taps, std::byte *spectrum, const Lanes &modes,
                            Interval active, Lookahead &ahead) {
  if (only_scales(taps.shape))
    run_lanes<V, Direction, 0>(taps, spectrum, modes, active, ahead);
  else if (taps.shape.element == Element::complex)
    run_lanes<V, Direction, 1>(taps, spectrum, modes, active, ahead);
  else
    run_lanes<V, Direction, 2>(taps, spectrum, modes, active, ahead);
}

// The runtime is built for any processor. Like FFTW, these loops use the vectors that it has.
#ifdef __x86_64__
template <Way Direction>
[[gnu::target("avx512f"), gnu::flatten]] void run_512(const Taps &taps, std::byte *spectrum,
                                                      const Lanes &modes, Interval active,
                                                      Lookahead &ahead) {
  run_with<Real8, Direction>(taps, spectrum, modes, active, ahead);
}

template <Way Direction>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_256(const Taps &taps, std::byte *spectrum,
                                                       const Lanes &modes, Interval active,
                                                       Lookahead &ahead) {
  run_with<Real4, Direction>(taps, spectrum, modes, active, ahead);
}
#endif

template <Way Direction>
void run(const Taps &taps, std::byte *spectrum, const Lanes &modes, Interval active,
         Lookahead &ahead) {
#ifdef __x86_64__
  if (taps.vector_bits == 512)
    return run_512<Direction>(taps, spectrum, modes, active, ahead);
  if (taps.vector_bits == 256)
    return run_256<Direction>(taps, spectrum, modes, active, ahead);
#endif
  run_with<Real2, Direction>(taps, spectrum, modes, active, ahead);
}

} // namespace

Taps::Taps(const LineShape &shape, const Modes &kept, Way way, bool halved) : shape(shape) {
  const bool forward = way == Way::forward, real = shape.element == Element::real;
  for (const Index mode : kept) {
    Index p = mode, q = -mode;
    Precise a = 1, b = 0;
    if (shape.is_halved()) {
      // The even points went in as real parts, and the odd ones as imaginary parts.
      const Precise turn = Precise(0, 1) * root(mode, shape.points);
      a = (1.L - turn) / 2.L;
      b = (1.L + turn) / 2.L;
    } else if (real) {
      // FFTW's real transforms have no negative modes, and count the others twice going back.
      const long double share = forward && mode != 0 ? 1 : 0.5;
      p = q = std::abs(mode);
      a = mode >= 0 ? share : 0;
      b = mode <= 0 ? share : 0;
    }
    bins.push_back(
        {modulo(p, shape.bins) * shape.bin_stride, modulo(q, shape.bins) * shape.bin_stride});
    const bool twice = halved && 2 * mode % shape.points != 0;
    const long double scale = forward ? 1.L / shape.points : twice ? 2 : 1;
    for (Index strand = 0; strand < shape.strands; ++strand) {
      const Precise shift = scale * root(strand * mode, shape.strands * shape.bins);
      factors.push_back(rounded(forward ? a * shift : std::conj(a * shift)));
      if (real)
        factors.push_back(rounded(b * shift));
    }
  }
}

void Taps::take(std::byte *spectrum, const Lanes &modes, Interval active, Lookahead &ahead) const {
  run<Way::forward>(*this, spectrum, modes, active, ahead);
}

void Taps::put(std::byte *spectrum, const Lanes &modes, Interval active, Lookahead &ahead) const {
  if (!only_scales(shape) || active.size() < shape.bins)
    std::memset(spectrum, 0, shape.spectrum_bytes());
  run<Way::inverse>(*this, spectrum, modes, active, ahead);
}

} // namespace fusion::spectral
