// nemorb_filter.fus by FFTW's MPI transforms. rho is [phi, chi, s], split along phi. Its spectrum
// is left transposed, as [chi, phi, s], split along chi.
#include "filter.h"

#define OMPI_SKIP_MPICXX
#include <fftw3-mpi.h>

static void run(const Torus &torus, MPI_Comm all) {
  const ptrdiff_t points[] = {torus.Nphi, torus.Nchi}, bins[] = {torus.Nphi, torus.Nchi / 2 + 1};
  const ptrdiff_t any = FFTW_MPI_DEFAULT_BLOCK, Ns = torus.Ns;
  ptrdiff_t phis, first_phi, chis, first_chi;
  const ptrdiff_t room = 2 * fftw_mpi_local_size_many_transposed(2, bins, Ns, any, any, all, &phis,
                                                                 &first_phi, &chis, &first_chi);
  double *rho = new_reals(room), *spectrum = new_reals(room);
  const unsigned flags = FFTW_MEASURE | FFTW_DESTROY_INPUT;
  const fftw_plan there = fftw_mpi_plan_many_dft_r2c(
      2, points, Ns, any, any, rho, as_complex(spectrum), all, flags | FFTW_MPI_TRANSPOSED_OUT);
  const fftw_plan back = fftw_mpi_plan_many_dft_c2r(2, points, Ns, any, any, as_complex(spectrum),
                                                    rho, all, flags | FFTW_MPI_TRANSPOSED_IN);

  // FFTW pads each section of constant phi to the size of its spectrum.
  const long section = torus.Nchi * Ns;
  const auto section_at = [&](long k) { return rho + k * 2 * bins[1] * Ns; };
  std::vector<double> weights;
  for (long point = 0; point < section; ++point)
    weights.push_back(torus.weight(point % Ns, point / Ns));
  std::vector<uint8_t> votes;
  for (long j = first_chi; j < first_chi + chis; ++j)
    for (long bin = 0; bin < torus.Nphi * Ns; ++bin)
      votes.push_back(torus.votes(bin % Ns, j, bin / Ns));

  const auto reset = [&] {
    for (long k = 0; k < phis; ++k)
      for (long point = 0; point < section; ++point)
        section_at(k)[point] = torus.first_value(point % Ns, point / Ns, first_phi + k);
    MPI_Barrier(all);
  };
  const double own_seconds = best_time(torus.steps, reset, [&] {
    for (long k = 0; k < phis; ++k) {
      double *values = section_at(k);
      for (long point = 0; point < section; ++point)
        values[point] *= weights[point];
    }
    fftw_execute(there);
    multiply(spectrum, votes.data(), votes.size());
    fftw_execute(back);
  });

  double own_sum = 0, sum, seconds;
  for (long k = 0; k < phis; ++k)
    own_sum += sum_of_squares(section_at(k), section);
  MPI_Reduce(&own_sum, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, all);
  MPI_Reduce(&own_seconds, &seconds, 1, MPI_DOUBLE, MPI_MAX, 0, all);
  int rank;
  MPI_Comm_rank(all, &rank);
  if (rank == 0)
    report("fftw_mpi", seconds, sqrt(sum / (section * torus.Nphi)));
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  run(Torus(argv), MPI_COMM_WORLD);
  MPI_Finalize();
}
