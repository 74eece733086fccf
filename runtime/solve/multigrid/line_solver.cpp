#include "solve/multigrid/line_solver.h"

#include <cmath>

namespace fusion::solve::multigrid {
namespace {

/// A pivot below this part of its diagonal is all rounding.
constexpr double least_pivot = 1e-15;
/// The far reaches of the last row and column decay, and would be slow to multiply.
constexpr double negligible = 1e-100;

double inverse_of(double pivot, double diagonal) {
  return std::abs(pivot) > least_pivot * std::abs(diagonal) ? 1 / pivot : 0;
}

double flushed(double value) { return std::abs(value) < negligible ? 0 : value; }

} // namespace

LineSolver::LineSolver(Arena &arena, const Stencil<double> &op, bool singular)
    : mesh(op.mesh), wraps(mesh.wraps[2] && mesh.n[2] > 1),
      rows(arena, mesh, (wraps ? 5 : 3) * mesh.n[2], 0) {
  rows.build([&](Index i, Index, double *factors) { factor(factors, op, i, singular); });
}

void LineSolver::factor(double *factors, const Stencil<double> &op, Index i, bool singular) const {
  const Index n = mesh.n[2], last = n - 1;
  const double *runs[3][2] = {};
  for (int step = -1; step <= 1; ++step)
    for (int parity = 0; parity < 2 && op.has({0, 0, step}); ++parity) {
      const Slot slot = op.slot({0, 0, step}, {0, 0, parity});
      runs[step + 1][parity] = op.rows.around(i, 0)[slot.row] + slot.at;
    }
  const auto coupling = [&](Index k, int step) {
    const double *run = runs[step + 1][k & 1];
    return run ? run[k >> 1] : 0;
  };
  const auto at = [&](Factor factor, Index k) -> double & { return factors[factor * n + k]; };

  // The unit upper factor is `upper` and `last_column`; `lower` is over the pivot of its own row.
  const Index chain = wraps ? last : n;
  double last_pivot = coupling(last, 0), column = 0, row = 0;
  for (Index k = 0; k < chain; ++k) {
    const double behind = k > 0 ? coupling(k, -1) : 0, ahead = k > 0 ? at(upper, k - 1) : 0;
    const double by = inverse_of(coupling(k, 0) - behind * ahead, coupling(k, 0));
    at(inverse, k) = by;
    at(lower, k) = behind * by;
    at(upper, k) = k + 1 < chain ? coupling(k, 1) * by : 0;
    if (!wraps)
      continue;
    const double to_last = (k == 0 ? coupling(k, -1) : 0) + (k + 1 == last ? coupling(k, 1) : 0);
    const double from_last =
        (k == 0 ? coupling(last, 1) : 0) + (k + 1 == last ? coupling(last, -1) : 0);
    at(last_column, k) = column = flushed((to_last - behind * column) * by);
    at(last_row, k) = row = flushed(from_last - row * ahead);
    last_pivot -= row * column;
  }
  if (wraps)
    at(inverse, last) = inverse_of(last_pivot, coupling(last, 0));
  if (singular)
    at(inverse, last) = at(lower, last) = 0;
}

void LineSolver::solve(Index i, double *line) const {
  const Index n = mesh.n[2], chain = wraps ? n - 1 : n;
  const double *const factors = rows(i, 0);
  const double *const below = factors + lower * n, *const above = factors + upper * n;
  const double *const by = factors + inverse * n;
  double *const values = scratch<double>(Use::parents, n);
  merge(values, line, line + mesh.half(), n);
  double value = 0;
  for (Index k = 0; k < chain; ++k)
    values[k] = value = values[k] * by[k] - below[k] * value;
  if (wraps) {
    values[chain] = (values[chain] - dot(factors + last_row * n, values, chain)) * by[chain];
    add(values, factors + last_column * n, -values[chain], chain);
  }
  value = 0;
  for (Index k = chain - 1; k >= 0; --k)
    values[k] = value = values[k] - above[k] * value;
  split(line, line + mesh.half(), values, n);
}

} // namespace fusion::solve::multigrid
