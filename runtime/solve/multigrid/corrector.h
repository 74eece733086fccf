// Flexible GMRES on a full operator, with rough solves of its stand-in as the preconditioner.
#pragma once

#include "solve/multigrid/full_operator.h"
#include "solve/multigrid/worker.h"

namespace fusion::solve::multigrid {

/// Serves operators of one shape, one right side at a time. Vectors are taken from the arena when
/// they are first needed.
class Corrector {
public:
  Corrector(Arena &arena, Worker &worker, const FullOperator &model);

  /// As `Worker::solve`. Its iterations are those of GMRES.
  Outcome solve(const FullOperator &op, Problem &stand_in, const Window &unknown,
                const Window &right_side, const Settings &settings);

private:
  /// Leaves the residual first in the basis, and sets the norm.
  void measure();
  /// Improves `x` until a restart is due, and gives the norm that the recurrence promises.
  double run_round();
  /// Finds a direction from a vector of the basis, and the next vector from that. Gives their
  /// column of the Hessenberg matrix.
  std::vector<Number> extend(std::size_t step);
  void precondition(Rows<double> &direction, const Rows<double> &turned);
  bool is_at_floor();

  Arena &arena;
  Worker &worker;
  Space space;
  Rows<double> x, b; ///< In a unit that makes the right side's size about 1.
  std::deque<Rows<double>> basis, directions;

  const FullOperator *op = nullptr;
  Problem *stand_in = nullptr;
  Settings rough;
  double norm = 0, given_norm = 0, target = 0;
  Index iterations = 0, most_iterations = 0;
};

} // namespace fusion::solve::multigrid
