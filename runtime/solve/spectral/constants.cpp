#include "solve/spectral/constants.h"

#include "run/run.h"
#include "solve/banded/division.h"
#include "solve/gauges.h"
#include "solve/points.h"

namespace fusion::solve::fourier {
namespace {

/// `z_p` times the pin's weight is about the number of points. If it is as small as this, the
/// constants themselves are in the operator's range.
constexpr double least_response = 1e-10;

banded::Batch mode_zero(const banded::Coefficients &coefficients, banded::Batch batch) {
  for (const int axis : coefficients.pinned_axes) {
    const Index zero = -coefficients.arrangement.lowest_mode(axis);
    Interval &own = batch.box[batch.dim_along(axis)];
    own = intersect(own, {zero, zero + 1});
  }
  return batch;
}

} // namespace

Constants::Constants(const banded::Coefficients &coefficients, const banded::Batch &batch,
                     const Array &spectrum)
    : coefficients(coefficients), spectrum(spectrum), pinned_axes(coefficients.pinned_axes),
      lines(coefficients, mode_zero(coefficients, batch)), solution(spectrum),
      buffer(coefficients.arrangement.system.run.memory) {
  const System &system = coefficients.arrangement.system;
  const banded::Batch own = mode_zero(coefficients, batch);
  Box box = system.inside_walls(system.unknowns[0]);
  for (int dim = 0; dim < own.rank; ++dim)
    box[dim_along(spectrum, own.axes[dim])] = own.box[dim];
  buffer.house(solution, box);
}

bool Constants::is_current() const { return pinned_axes == coefficients.pinned_axes; }

void Constants::solve(const Array &right_side) {
  const Array *results[] = {&solution}, *right_sides[] = {&right_side};
  lines.solve(results, right_sides);
}

void Constants::set_up(const Gauges &gauges) {
  const System &system = coefficients.arrangement.system;
  for (int dim = 0; dim < solution.rank; ++dim)
    is_coupled[dim] = !gauges.is_batch(dim);
  lines.factor();
  lines.trust();

  const Values values(solution), pins(*coefficients.added_diagonal, system.unknowns[0].dims);
  Free free{};
  for_each_point(solution.rank, solution.owned, free.pin, [&] { values.set(free.pin, 1); });
  solve(solution);
  systems.clear();
  bool is_solvable = true;
  for_each_point(solution.rank, solution.owned, free.pin, [&] {
    if (pins[free.pin] == 0.0)
      return;
    free.response = values[free.pin];
    is_solvable &= std::abs(pins[free.pin] * free.response) >= least_response;
    systems.push_back(free);
  });
  if (system.ranks().most(!is_solvable))
    throw Failure{Failure::singular, "the matrix is singular, and no constant that is taken from "
                                     "the right side makes it solvable"};
}

void Constants::subtract() {
  if (systems.empty())
    return;
  solve(spectrum);
  const Values values(solution), modes(spectrum);
  for (const Free &free : systems) {
    const Number constant = values[free.pin] / free.response;
    Box box = solution.owned;
    for (int dim = 0; dim < solution.rank; ++dim)
      if (!is_coupled[dim])
        box[dim] = {free.pin[dim], free.pin[dim] + 1};
    Index point[max_rank];
    for_each_point(solution.rank, box, point, [&] { modes.as<Number>(point) -= constant; });
  }
}

} // namespace fusion::solve::fourier
