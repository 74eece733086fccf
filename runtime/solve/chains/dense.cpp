#include "solve/chains/dense.h"

#include "core/error.h"
#include "core/underflow.h"
#include "solve/backend.h"

#include <cstdlib>
#include <dlfcn.h>
#include <fmt/format.h>

namespace fusion::solve::chains {
namespace {

using banded::Verdict;

/// Past this condition number, an inverse keeps only a digit or two.
constexpr double most_condition = 1e13;

void (*factor)(const int *rows, const int *columns, Number *matrix, const int *stride, int *pivots,
               int *status);
void (*invert_factors)(const int *rows, Number *matrix, const int *stride, const int *pivots,
                       Number *work, const int *work_size, int *status);

double size_of(Number z) { return std::abs(z.real()) + std::abs(z.imag()); }

/// Scales rows or columns by powers of two, to a largest entry near one, and gives the factors.
std::vector<double> equilibrate(Index n, Number *matrix, bool rows) {
  std::vector<double> factors(n);
  for (Index j = 0; j < n; ++j)
    for (Index i = 0; i < n; ++i)
      factors[rows ? i : j] = std::max(factors[rows ? i : j], size_of(matrix[j * n + i]));
  for (double &each : factors)
    each = std::isnormal(each) ? std::ldexp(1.0, -std::ilogb(each)) : 1;
  for (Index j = 0; j < n; ++j)
    for (Index i = 0; i < n; ++i)
      matrix[j * n + i] *= factors[rows ? i : j];
  return factors;
}

/// The largest sum of a column, or NaN.
double norm_of(Index n, const Number *matrix) {
  double most = 0;
  for (Index j = 0; j < n && !std::isnan(most); ++j) {
    double sum = 0;
    for (Index i = 0; i < n; ++i)
      sum += size_of(matrix[j * n + i]);
    most = sum < most ? most : sum;
  }
  return most;
}

} // namespace

void load_lapack(Communicator &ranks) try {
  ranks.together([] {
    // Each of the run's threads takes matrices of its own.
    setenv("OPENBLAS_NUM_THREADS", "1", 0);
    void *library = dlopen("liblapack.so.3", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
      throw Error::from_line(dlerror(), exit_failure);
    factor = reinterpret_cast<decltype(factor)>(dlsym(library, "zgetrf_"));
    invert_factors = reinterpret_cast<decltype(invert_factors)>(dlsym(library, "zgetri_"));
  });
} catch (const Error &error) {
  throw Failure{Failure::unavailable,
                fmt::format("LAPACK cannot be loaded: {}; install libopenblas-openmp-dev, or add "
                            "its folder to LD_LIBRARY_PATH",
                            error.what())};
}

Verdict invert(Index rows, Number *matrix, const Number *scales) {
  if (!std::isfinite(norm_of(rows, matrix)))
    return Verdict::not_finite;
  // The entries far from the diagonal may be as small as any number.
  const Underflow underflow(true);
  const std::vector<double> left = equilibrate(rows, matrix, true),
                            right = equilibrate(rows, matrix, false);
  const double norm = norm_of(rows, matrix);
  const int n = static_cast<int>(rows), work_size = 64 * n;
  std::vector<int> pivots(n);
  std::vector<Number> work(work_size);
  int status = 0;
  factor(&n, &n, matrix, &n, pivots.data(), &status);
  if (status == 0)
    invert_factors(&n, matrix, &n, pivots.data(), work.data(), &work_size, &status);
  if (status != 0 || !(norm * norm_of(rows, matrix) < most_condition))
    return Verdict::singular;
  for (Index j = 0; j < rows; ++j) {
    for (Index i = 0; i < j; ++i) {
      const Number upper = matrix[j * rows + i] * (right[i] * left[j]);
      matrix[j * rows + i] = matrix[i * rows + j] * (right[j] * left[i]);
      matrix[i * rows + j] = upper;
    }
    matrix[j * rows + j] *= right[j] * left[j];
    if (size_of(matrix[j * rows + j] * scales[j]) >= most_condition)
      return Verdict::singular;
  }
  return Verdict::sound;
}

} // namespace fusion::solve::chains
