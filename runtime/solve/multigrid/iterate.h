// An iterate, and its true residual.
#pragma once

#include "solve/multigrid/problem.h"

#include <cfloat>

namespace fusion::solve::multigrid {

/// Rounding leaves a residual of up to this part of the diagonal's terms.
constexpr double floor_of_terms = 4 * DBL_EPSILON;
/// A floor above this part of the right side is that of a matrix which is as good as singular.
constexpr double highest_floor = 1e-5;

/// Holds one right side at a time. Residuals are in a unit that makes the right side's size about
/// 1, so that single precision can take them. Calls are collective.
class Iterate {
public:
  Iterate(Arena &arena, const Mesh &mesh);
  Iterate(const Iterate &) = delete;
  Iterate &operator=(const Iterate &) = delete;

  /// Says whether the right side is other than zero. Throws `Failure` if it is not finite.
  bool load(Problem &problem, const Window &unknown, const Window &right_side);
  void store(const Window &unknown);
  void clear();

  /// Measures the residual, and takes a cycle through its descent with it. `copy` gets it too.
  void measure(Cycle &cycle, Rows<double> *copy = nullptr);
  /// Finishes the cycle, adds its result, and measures again, all in one pass. Unless `descends`,
  /// the cycle is left before its descent.
  void correct(const Inverse &inverse, bool descends);

  /// Whether the residual is as small as the rounding of the iterate itself lets it be.
  bool is_at_floor();

  const Stencil<double> &op() const { return problem->op(); }
  /// Half a row of the operator times a vector.
  void multiply(double *out, const Rows<double> &vector, Index i, Index j, int parity) const {
    problem->apply(out, nullptr, 1, vector, i, j, parity);
  }

  const Mesh mesh;
  Rows<double> x;
  double unit = 1; ///< What residuals have been multiplied by.
  double norm = 0;
  /// Of the right side as it was given, and with the fixed points taken into it.
  double given_norm = 0, full_norm = 0;

private:
  /// Measures `b`, and takes its mean as the constant that makes a singular system solvable.
  double measure_right_side();
  void find_residual(Index i);
  void add_correction(Index i);
  /// Sets the norm. In a singular system, says whether the residual's mean was worth removing.
  bool conclude();

  Rows<double> b;
  Problem *problem = nullptr;
  double constant = 0;
  bool is_zero = false;
  Tally tally;

  // For the stages.
  Cycle *cycle = nullptr;
  Rows<double> *copy = nullptr;
  double factor = 1;
  const Stages correcting = {{[this](Index i) { add_correction(i); }, &x, {Stream{&x}}}};
  Stages measuring = {{[this](Index i) { find_residual(i); }}};
};

} // namespace fusion::solve::multigrid
