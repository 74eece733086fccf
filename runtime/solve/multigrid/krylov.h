// Conjugate gradients and GMRES, in forms that allow for an inexact preconditioner.
//
// Each step takes a cycle's result as a direction `p`, with `q = A p`, and makes it conjugate to
// the last few: `q` is made orthogonal to their `p` (CG), or to their `q` (GMRES, in the form of
// generalised conjugate residuals). The residual is then made orthogonal to the same.
#pragma once

#include "solve/multigrid/iterate.h"

#include <deque>

namespace fusion::solve::multigrid {

/// Calls are collective. Vectors are taken from the arena when they are first needed.
class Accelerator {
public:
  Accelerator(Arena &arena, Iterate &iterate)
      : arena(arena), iterate(iterate), mesh(iterate.mesh) {}
  Accelerator(const Accelerator &) = delete;
  Accelerator &operator=(const Accelerator &) = delete;

  /// Forgets all directions, and measures the true residual.
  void start(const Inverse &inverse, bool minimises_residual, bool singular);
  /// Improves the iterate, whose norm becomes that of a recurrence. False if it has broken down.
  bool step();

private:
  struct Direction {
    Rows<double> p, q;
    double product; ///< Of `q` and the vector that tests it.
    double part;    ///< How much of it is in the newest.
  };

  const Rows<double> &test(const Direction &d) const { return minimises_residual ? d.q : d.p; }
  /// Calls `action` with a function that finds half a row in a vector, and with its length.
  template <class Action>
  void for_each_run(Index i, const Action &action) const;
  template <class Action>
  void for_each_earlier(const Action &action);

  void take_direction(Index i);
  void multiply(Index i);
  void conjugate(Index i);
  void advance(Index i);

  Arena &arena;
  Iterate &iterate;
  const Mesh &mesh;
  Rows<double> residual;
  std::deque<Direction> directions;
  Tally tally;

  Cycle *cycle = nullptr;
  double factor = 1;
  bool minimises_residual = false, singular = false;
  Index steps = 0, kept = 0;
  Direction *newest = nullptr;
  double mean = 0, length = 0;
  bool is_stalled = false;
};

} // namespace fusion::solve::multigrid
