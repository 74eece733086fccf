// nemorb_filter.fus by FFTW on threads, with rho stored as [s, chi, phi].
#include "filter.h"

// rho as `parts` reals a point, and the votes of the `columns` bins that are stored along phi.
struct Planes {
  Planes(const Torus &torus, long parts, long columns)
      : torus(torus), parts(parts), row(parts * torus.Nphi), bins(torus.Nchi * columns),
        rho(new_reals(torus.Ns * torus.Nchi * row)) {
    for (long i = 0; i < torus.Ns; ++i)
      for (long bin = 0; bin < bins; ++bin)
        votes.push_back(torus.votes(i, bin / columns, bin % columns));
  }
  ~Planes() { free(rho); }

  double *plane(long i) const { return rho + i * torus.Nchi * row; }
  void mask(long i, double *spectrum) const { multiply(spectrum, &votes[i * bins], bins); }

  void weigh(long i) const {
    for (long j = 0; j < torus.Nchi; ++j) {
      const double weight = torus.weight(i, j);
      double *values = plane(i) + j * row;
      for (long k = 0; k < row; ++k)
        values[k] *= weight;
    }
  }

  template <class Step>
  void time(const char *name, Step step) const {
    const auto reset = [&] {
      for (long i = 0; i < torus.Ns; ++i)
        for (long j = 0; j < torus.Nchi; ++j)
          for (long k = 0; k < row; ++k)
            plane(i)[j * row + k] = k % parts == 0 ? torus.first_value(i, j, k / parts) : 0;
    };
    const double seconds = best_time(torus.steps, reset, step);
    const long points = torus.Ns * torus.Nchi * torus.Nphi;
    report(name, seconds, sqrt(sum_of_squares(rho, points, parts) / points));
  }

  const Torus &torus;
  long parts, row, bins;
  double *rho;
  std::vector<uint8_t> votes;
};

// Each thread takes a plane there and back by real transforms, while it is in cache.
static void plane_by_plane(const Torus &torus) {
  const Planes planes(torus, 1, torus.Nphi / 2 + 1);
  const long room = (planes.bins / 4 + 1) * 8;
  double *spectra = new_reals(omp_get_max_threads() * room);
  const unsigned flags =
      FFTW_MEASURE | FFTW_DESTROY_INPUT | (torus.Nchi * torus.Nphi % 2 ? FFTW_UNALIGNED : 0);
  const fftw_plan there =
      fftw_plan_dft_r2c_2d(torus.Nchi, torus.Nphi, planes.rho, as_complex(spectra), flags);
  const fftw_plan back =
      fftw_plan_dft_c2r_2d(torus.Nchi, torus.Nphi, as_complex(spectra), planes.rho, flags);
  planes.time("fftw_r2c", [&] {
#pragma omp parallel for
    for (long i = 0; i < torus.Ns; ++i) {
      double *spectrum = spectra + omp_get_thread_num() * room;
      planes.weigh(i);
      fftw_execute_dft_r2c(there, planes.plane(i), as_complex(spectrum));
      planes.mask(i, spectrum);
      fftw_execute_dft_c2r(back, as_complex(spectrum), planes.plane(i));
    }
  });
  free(spectra);
}

// One batch of complex transforms each way, on FFTW's own threads.
static void all_at_once(const Torus &torus) {
  const Planes planes(torus, 2, torus.Nphi);
  const int shape[] = {static_cast<int>(torus.Nchi), static_cast<int>(torus.Nphi)};
  fftw_complex *data = as_complex(planes.rho);
  fftw_plan_with_nthreads(omp_get_max_threads());
  fftw_plan plans[2];
  for (int way = 0; way < 2; ++way)
    plans[way] =
        fftw_plan_many_dft(2, shape, torus.Ns, data, nullptr, 1, planes.bins, data, nullptr, 1,
                           planes.bins, way ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_MEASURE);
  planes.time("fftw_c2c", [&] {
#pragma omp parallel for
    for (long i = 0; i < torus.Ns; ++i)
      planes.weigh(i);
    fftw_execute(plans[0]);
#pragma omp parallel for
    for (long i = 0; i < torus.Ns; ++i)
      planes.mask(i, planes.plane(i));
    fftw_execute(plans[1]);
  });
}

int main(int, char **argv) {
  fftw_init_threads();
  const Torus torus(argv);
  plane_by_plane(torus);
  all_at_once(torus);
}
