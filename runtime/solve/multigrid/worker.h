// Solves one right side after another, choosing how as it goes.
#pragma once

#include "solve/backend.h"
#include "solve/multigrid/krylov.h"

namespace fusion::solve::multigrid {

/// Progress is too slow to tell from none.
constexpr double stalled_rate = 0.5;
/// This far below the start of a round, a recurrence no longer says anything of the residual.
constexpr double deepest_round = 1e-14;

/// Why an iteration has ended short of its tolerance, with a relative residual.
Failure unconverged(const Settings &settings, Index iterations, bool is_at_floor, double residual);

/// Plain cycles come first, unless a Krylov method is named, and one takes over if they are slow.
/// If a cycle is slow even so, a more robust one replaces it. No solve learns from an earlier
/// one, so a result depends only on the operator, the right side and the starting value.
class Worker {
public:
  Worker(Arena &arena, const Mesh &mesh) : iterate(arena, mesh), accelerator(arena, iterate) {}

  /// Collective over the mesh's team. Throws `Failure`.
  Outcome solve(Problem &problem, const Window &unknown, const Window &right_side,
                const Settings &settings);

private:
  /// Says whether the residual is small enough. If not, the cycle has been given up.
  bool iterate_with(const Inverse &inverse);
  void run_cycles(const Inverse &inverse);
  void run_krylov(const Inverse &inverse);

  /// Counts an iteration, and notes its residual.
  void record();
  /// Whether another iteration is needed, allowed, and better than changing the cycle.
  bool goes_on() const;
  bool is_hopeless() const;

  Iterate iterate;
  Accelerator accelerator;

  Problem *problem = nullptr;
  const Settings *settings = nullptr;
  double target = 0;
  Index iterations = 0;
  int attempt = 0; ///< The number of the present cycle.
  bool is_at_floor = false;
  std::vector<double> best; ///< The least norm so far, after each iteration with the present cycle.
};

} // namespace fusion::solve::multigrid
