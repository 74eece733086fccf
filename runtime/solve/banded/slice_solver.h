// Assembles, factors and solves real tridiagonal systems a slice at a time, and keeps nothing.
//
// What it does for a line depends on that line alone: pivots and free constants too.
#pragma once

#include "fusion/sweep.h"
#include "solve/backend.h"
#include "solve/banded/band.h"

namespace fusion::solve::banded {

class SliceSolver {
public:
  /// The system has one real unknown with no mask and no links. Its terms reach at most one point
  /// along one axis, which has ends.
  explicit SliceSolver(const System &system);

  static int line_axis_of(const System &system);
  /// What it takes from `Memory`.
  static Index forecast_bytes(const System &system);

  /// For any thread. The tile has the unknown's dimensions, and all of the line.
  void solve(const Tile &tile, std::span<const Array *const> inputs, const Array &unknown,
             const Array &right_side);
  /// Collective. Throws if any line has failed since the last call.
  Outcome conclude();

private:
  struct Worker;
  struct alignas(128) Findings {
    Verdict verdict = Verdict::sound;
    double error = 0;
  };

  const System &system;
  int axis;
  Interval rows;
  double *scratch;
  std::vector<Findings> findings; ///< For each thread.
};

} // namespace fusion::solve::banded
