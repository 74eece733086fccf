#include "solve/petsc/refinement.h"

#include "core/arithmetic.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <limits>

namespace fusion::solve::petsc {
namespace {

constexpr int most_rounds = 8;
/// Rounding alone leaves about this much of `|A||x|` in a residual.
constexpr double rounding = 16 * std::numeric_limits<double>::epsilon();
/// A singular matrix gives a huge solution, for which any residual is within rounding. So the floor
/// excuses a residual above this only if the solution has also settled.
constexpr double harmless_residual = 1e-8;
/// The most that such a residual may be, and that the last correction may be of the solution.
constexpr double settled = 1e-3;

bool is_finite(double number) { return std::isfinite(number); }

} // namespace

void Refinement::resize(int form_rows, int engine_rows) {
  for (std::vector<double> *vector : {&right_side, &solution, &magnitudes})
    vector->resize(form_rows);
  residual.assign(engine_rows, 0);
  correction.resize(engine_rows);
}

Outcome Refinement::solve(RealForm &form, const Goal &goal) {
  normalise(goal.tolerances);
  vet_start(form);
  Index iterations = 0;
  Verdict last;
  for (int round = 0; !sift(form, goal, round > 0); ++round) {
    const Index left = goal.tolerances.iterations - iterations;
    if (round == most_rounds || last.kind != Verdict::done || left <= 0)
      throw failure(goal, last, iterations);
    last = correct(goal, std::pow(0.1, round), left);
    iterations += goal.is_direct ? 0 : last.iterations;
    measure(form);
  }
  restore_scale();
  return {iterations, worst_residual(), engine.factor_entries()};
}

void Refinement::normalise(const Tolerances &tolerances) {
  batch.peaks(right_side, scales);
  if (ranks.most(!std::ranges::all_of(scales, is_finite)))
    throw Failure{Failure::not_finite, "the right side holds a NaN or an infinity", NAN};
  for (double &scale : scales)
    scale = scale == 0 ? 0 : std::ldexp(1.0, std::ilogb(scale));
  for (int row = 0; row < std::ssize(solution); ++row) {
    const double scale = scales[batch.system_of(row)];
    right_side[row] = scale == 0 ? 0 : right_side[row] / scale;
    solution[row] = scale == 0 ? 0 : solution[row] / scale;
  }
  batch.norms(right_side, sizes);
  targets.assign(batch.systems(), 0);
  constexpr double least_rtol = 1e-100;
  for (int number = 0; number < batch.systems(); ++number)
    if (scales[number] > 0)
      targets[number] = std::max(std::max(tolerances.relative, least_rtol) * sizes[number],
                                 tolerances.absolute / scales[number]);
  is_done.assign(batch.systems(), false);
}

void Refinement::restore_scale() {
  for (int row = 0; row < std::ssize(solution); ++row)
    solution[row] *= scales[batch.system_of(row)];
  if (ranks.most(!std::ranges::all_of(solution, is_finite)))
    throw Failure{Failure::not_finite, "the solution is too large to hold", INFINITY};
}

void Refinement::measure(RealForm &form) {
  form.apply(solution.data(), residual.data());
  for (std::size_t row = 0; row < solution.size(); ++row)
    residual[row] = right_side[row] - residual[row];
  batch.norms(residual, residuals);
}

void Refinement::vet_start(RealForm &form) {
  if (ranks.most(std::ranges::any_of(solution, [](double value) { return value != 0; })))
    measure(form);
  else
    residuals.assign(batch.systems(), INFINITY);
  const auto is_better = [&](int number) { return residuals[number] < sizes[number]; };
  for (int row = 0; row < std::ssize(solution); ++row)
    if (!is_better(batch.system_of(row)) || !is_finite(solution[row])) {
      solution[row] = 0;
      residual[row] = right_side[row];
    }
  for (int number = 0; number < batch.systems(); ++number)
    if (!is_better(number))
      residuals[number] = sizes[number];
}

bool Refinement::sift(RealForm &form, const Goal &goal, bool has_corrected) {
  const auto all_done = [&] { return !ranks.most(std::ranges::count(is_done, false)); };
  for (int number = 0; number < batch.systems(); ++number)
    is_done[number] = is_done[number] || residuals[number] <= targets[number];
  if (all_done())
    return true;
  if (!has_corrected || !goal.accept_rounding_floor)
    return false;
  form.apply_magnitudes(solution.data(), magnitudes.data());
  batch.norms(magnitudes, floors);
  batch.norms(solution, lengths);
  batch.norms(correction, changes);
  for (int number = 0; number < batch.systems(); ++number) {
    const bool has_settled = changes[number] <= settled * lengths[number];
    const double most = (has_settled ? settled : harmless_residual) * sizes[number];
    if (residuals[number] <= std::min(rounding * floors[number], most))
      is_done[number] = true;
  }
  return all_done();
}

Verdict Refinement::correct(const Goal &goal, double strictness, Index most_iterations) {
  weights.assign(batch.systems(), 0);
  for (int number = 0; number < batch.systems(); ++number)
    if (!is_done[number])
      weights[number] = std::pow(residuals[number] / targets[number], 2);
  // No system is above its target once the batch's scaled residual has fallen by this much.
  const double excess = std::sqrt(batch.total(weights));
  for (int number = 0; number < batch.systems(); ++number)
    weights[number] = is_done[number] ? 0 : 1 / (targets[number] * excess);
  for (int row = 0; row < std::ssize(solution); ++row)
    residual[row] *= weights[batch.system_of(row)];

  Verdict verdict =
      engine.solve(residual, correction, std::clamp(strictness / excess, goal.least_reduction, 0.5),
                   most_iterations);
  for (int row = 0; row < std::ssize(solution); ++row) {
    const double weight = weights[batch.system_of(row)];
    correction[row] = weight == 0 ? 0 : correction[row] / weight;
    solution[row] += correction[row];
  }
  if (ranks.most(!std::ranges::all_of(solution, is_finite)))
    verdict.kind = Verdict::singular;
  return verdict;
}

double Refinement::worst_residual() {
  double worst = 0;
  for (int number = 0; number < batch.systems(); ++number)
    if (sizes[number] > 0)
      worst = combined(Combiner::max, worst, residuals[number] / sizes[number]);
  return ranks.combine(worst, Combiner::max);
}

Failure Refinement::failure(const Goal &goal, const Verdict &last, Index iterations) {
  const double worst = worst_residual();
  if (goal.is_direct)
    return {Failure::singular, "the matrix is singular, or too nearly so", worst};
  if (last.kind == Verdict::singular || last.reason == "DIVERGED_PC_FAILED")
    return {Failure::singular,
            "the matrix is singular, or PETSc's preconditioner has broken down on it", worst};
  const bool has_news = last.kind != Verdict::done && last.reason != "DIVERGED_ITS";
  return {Failure::not_converged,
          fmt::format("{} did not reach rtol = {}{}", counted(iterations, "iteration"),
                      show(goal.tolerances.relative),
                      has_news ? fmt::format(" (PETSc says {})", last.reason) : ""),
          worst};
}

} // namespace fusion::solve::petsc
