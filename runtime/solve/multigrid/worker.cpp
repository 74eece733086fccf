#include "solve/multigrid/worker.h"

#include "core/text.h"

#include <cmath>
#include <fmt/format.h>

namespace fusion::solve::multigrid {
namespace {

/// A plain cycle that leaves more than this part of the residual gives way to a Krylov method.
constexpr double slowest_plain_rate = 0.2;
/// A residual of this many right sides is taken for divergence.
constexpr double runaway = 1e8;

/// A cycle is given up once it has had a trial of so many iterations, if its progress in the later
/// part of that would take more than are left. Conjugate gradients on a hard problem are slow to
/// start, so the second has a long trial.
constexpr Index first_trial = 12, second_trial = 45;
/// The first also gives way if it would take so many, which cost about as much as making the next.
constexpr double patience = 30;

} // namespace

Outcome Worker::solve(Problem &given, const Window &unknown, const Window &right_side,
                      const Settings &wishes) {
  problem = &given;
  settings = &wishes;
  iterations = 0;
  is_at_floor = false;
  if (!iterate.load(given, unknown, right_side)) {
    iterate.store(unknown);
    return {0, 0};
  }
  target = settings->rtol * iterate.given_norm;
  bool is_solved = false;
  for (attempt = 0; attempt < problem->inverses.count(); ++attempt) {
    is_solved = iterate_with(problem->inverses[attempt]);
    if (is_solved || is_at_floor || iterations == settings->max_iterations)
      break;
  }
  iterate.store(unknown);
  if (!is_solved && !(is_at_floor && settings->accept_rounding_floor))
    throw unconverged(*settings, iterations, is_at_floor, iterate.norm / iterate.given_norm);
  return {iterations, iterate.norm / iterate.given_norm};
}

bool Worker::iterate_with(const Inverse &inverse) {
  iterate.measure(inverse.cycle);
  // Conjugate gradients may have raised the residual, but have lowered the error.
  const bool has_improved =
      attempt > 0 && problem->op().symmetric && settings->krylov != Krylov::none;
  if (!(iterate.norm <= (has_improved ? runaway : 1) * iterate.full_norm)) {
    iterate.clear();
    iterate.measure(inverse.cycle);
  }
  best.assign(1, iterate.norm);
  // The mean that a singular system's residual must lose is the plain one only if it is symmetric.
  const bool suits_cycles = problem->op().symmetric || !problem->singular;
  if (settings->krylov == Krylov::none || (settings->krylov == Krylov::automatic && suits_cycles))
    run_cycles(inverse);
  if (settings->krylov != Krylov::none)
    run_krylov(inverse);
  return iterate.norm <= target;
}

void Worker::run_cycles(const Inverse &inverse) {
  double rate = 1;
  for (Index cycles = 1; goes_on(); ++cycles) {
    const double before = iterate.norm;
    const bool may_be_last = before * rate <= target;
    iterate.correct(inverse, !may_be_last);
    record();
    rate = iterate.norm / before;
    if (iterate.norm > target && rate > (settings->accept_rounding_floor ? stalled_rate : 1))
      is_at_floor = iterate.is_at_floor();
    // The first cycle leaves an error whose residual is large for its size.
    if (settings->krylov != Krylov::none && !(rate <= (cycles == 1 ? 1 : slowest_plain_rate)))
      return;
    if (may_be_last && goes_on())
      sweep(iterate.mesh, {inverse.cycle.descent()});
  }
}

/// A recurrence drifts from the true residual, so each round ends by measuring that.
void Worker::run_krylov(const Inverse &inverse) {
  if (!goes_on())
    return;
  const bool minimises_residual = settings->krylov == Krylov::gmres ||
                                  (settings->krylov != Krylov::cg && !problem->op().symmetric);
  accelerator.start(inverse, minimises_residual, problem->singular);
  while (goes_on()) {
    const double before = iterate.norm;
    for (bool is_sound = true; is_sound && goes_on() && iterate.norm > deepest_round * before;
         record())
      is_sound = accelerator.step();
    const double promised = iterate.norm;
    accelerator.start(inverse, minimises_residual, problem->singular);
    if (iterate.norm > target && promised < iterate.norm)
      is_at_floor = (settings->accept_rounding_floor || iterate.norm > stalled_rate * before) &&
                    iterate.is_at_floor();
  }
}

void Worker::record() {
  ++iterations;
  best.push_back(std::min(best.back(), iterate.norm));
}

bool Worker::goes_on() const {
  return iterate.norm > target && iterate.norm < runaway * iterate.full_norm && !is_at_floor &&
         iterations < settings->max_iterations && !is_hopeless();
}

bool Worker::is_hopeless() const {
  const Index trial = attempt == 0 ? first_trial : second_trial, recent = 2 * trial / 3;
  if (std::ssize(best) <= trial || attempt + 1 == problem->inverses.count())
    return false;
  const double gained = std::log(best.end()[-1 - recent] / best.back()) / recent;
  const auto left = static_cast<double>(settings->max_iterations - iterations);
  return std::log(best.back() / target) > gained * (attempt == 0 ? std::min(patience, left) : left);
}

Failure unconverged(const Settings &settings, Index iterations, bool is_at_floor, double residual) {
  const std::string rtol = show(settings.rtol);
  if (is_at_floor)
    return {Failure::not_converged,
            fmt::format("rounding keeps the residual above rtol = {}", rtol), residual};
  if (iterations < settings.max_iterations)
    return {Failure::not_converged, "it diverged after " + counted(iterations, "iteration"),
            residual};
  return {Failure::not_converged,
          fmt::format("{} did not reach rtol = {}", counted(iterations, "iteration"), rtol),
          residual};
}

} // namespace fusion::solve::multigrid
