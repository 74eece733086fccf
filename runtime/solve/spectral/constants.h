// The constant that makes a singular system solvable, found from its mode zero alone.
//
// A pin adds to one diagonal entry of that mode's matrix, at a point p. If y and z solve the pinned
// system for the right sides b and 1, then the constant is y_p / z_p: once that is taken from b,
// the pinned system's solution is zero at p, and so solves the singular one.
#pragma once

#include "solve/banded/line_solver.h"

namespace fusion::solve::fourier {

class Constants {
public:
  /// For the axes that are pinned now. `spectrum` holds the modes of `batch`.
  Constants(const banded::Coefficients &coefficients, const banded::Batch &batch,
            const Array &spectrum);

  /// Whether the same axes are still pinned.
  bool is_current() const;
  /// Collective.
  void set_up(const Gauges &gauges);
  /// Takes them from the right side in the spectrum.
  void subtract();

private:
  struct Free {
    Index pin[max_rank];
    Number response; ///< `z_p`.
  };

  void solve(const Array &right_side);

  const banded::Coefficients &coefficients;
  const Array &spectrum;
  std::vector<int> pinned_axes;
  banded::LineSolver lines;
  Array solution; ///< Of mode zero.
  banded::Buffer buffer;
  bool is_coupled[max_rank] = {};
  std::vector<Free> systems;
};

} // namespace fusion::solve::fourier
