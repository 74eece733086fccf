// What the peers of nemorb_filter.fus share: its sizes, its weight and its band of modes.
#pragma once

#include "peer.h"

#include <fftw3.h>
#include <vector>

struct Torus {
  explicit Torus(char **argv)
      : Ns(param(argv, "Ns")), Nchi(param(argv, "Nchi")), Nphi(param(argv, "Nphi")),
        width(param(argv, "width")), steps(param(argv, "steps")) {}

  double flux(long i) const { return (i + 0.5) / Ns; }
  double first_value(long i, long j, long k) const { return uniform(mix(mix(mix(1, i), j), k)); }

  // R, with FFTW's normalisation and the half of `votes`.
  double weight(long i, long j) const {
    const double R = (1 + 0.3 * flux(i) * cos(2 * M_PI * j / Nchi)) / (1 + 0.3 * flux(i));
    return R / (2 * Nchi * Nphi);
  }

  // How many of a bin and its mirror image are in the band: twice the multiplier on real data.
  uint8_t votes(long i, long j, long k) const {
    return in_band(i, j, k) + in_band(i, (Nchi - j) % Nchi, (Nphi - k) % Nphi);
  }

  bool in_band(long i, long j, long k) const {
    const long m = 2 * j < Nchi ? j : j - Nchi, n = 2 * k < Nphi ? k : k - Nphi;
    const double q = 0.854 + 2.184 * flux(i) * flux(i);
    return 4 * labs(m) <= Nchi && 4 * labs(n) <= Nphi && fabs(m - n * q) <= width;
  }

  long Ns, Nchi, Nphi, width, steps;
};

inline double *new_reals(long count) {
  return static_cast<double *>(aligned_alloc(64, (count / 8 + 1) * 64));
}

inline fftw_complex *as_complex(double *parts) { return reinterpret_cast<fftw_complex *>(parts); }

inline void multiply(double *__restrict parts, const uint8_t *__restrict votes, long bins) {
#pragma omp simd
  for (long bin = 0; bin < bins; ++bin) {
    parts[2 * bin] *= votes[bin];
    parts[2 * bin + 1] *= votes[bin];
  }
}

inline double sum_of_squares(const double *values, long count, long stride = 1) {
  long double sum = 0;
  for (long i = 0; i < count; ++i)
    sum += values[i * stride] * values[i * stride];
  return sum;
}
