// Factors this rank's band matrices, and solves with them, a tile at a time on all threads.
#pragma once

#include "solve/backend.h"
#include "solve/banded/assembly.h"

namespace fusion::solve::banded {

using Arrays = std::span<const Array *const>;

class LineSolver {
public:
  /// Comes after the first `Coefficients::fetch`.
  LineSolver(const Coefficients &coefficients, const Batch &batch);

  /// What it would take from `Memory` for so many matrices, if they need no pivots.
  static Index forecast_bytes(const Arrangement &arrangement, Index matrices, int threads);

  /// Collective, so that all ranks choose the same form, whichever matrices they have.
  void factor();

  /// Each array holds the batch's lines of an unknown, and may be its right side too. Gives what
  /// `conclude` takes.
  double solve(Arrays results, Arrays right_sides);
  /// Spares later solves their residuals, until the next `factor`.
  void trust() { measures = false; }
  /// Collective. Throws if any rank's solve has failed.
  Outcome conclude(double error);

private:
  void choose_lanes();
  /// So many groups of a size stay in cache, and give every thread some of the `count` lanes.
  Index groups_in_tile(Index count, int lanes, Index group_size, Index repeats) const;
  Verdict factor_as(bool is_complex, bool pivots);
  /// Copies between the arrays and the vectors, at one point of the batch that the lanes do not
  /// span.
  void carry(bool inwards, Arrays arrays, const Bundle &tile, Index other,
             const Vectors &vectors) const;
  double solve_tile(Arrays results, Arrays right_sides, const Bundle &tile, Index other,
                    double *scratch) const;

  const Batch &across() const { return lanes_share ? sharing : matrices; }
  const Batch &others() const { return lanes_share ? matrices : sharing; }

  const Coefficients &coefficients;
  const Arrangement &arrangement;
  Batch matrices, sharing;  ///< The axes along which the matrices differ, and the rest.
  bool lanes_share = false; ///< The lanes of a vector run along `sharing`.
  bool lines_cross = false; ///< The points of a line are far apart in memory.
  BandForm form;
  CellForm values;
  int threads;
  std::vector<Assembler> assemblers;
  Buffer factor_buffer, scratch_buffer;
  double *factors = nullptr;
  bool is_delicate = false, measures = false;
};

/// Collective. The largest of the ranks' errors, none of which is negative or NaN.
double largest_error(const System &system, double error);
/// Throws what a verdict calls for.
void require_regular(Verdict verdict);
/// Throws if an error says that a result is not finite.
void require_finite(double error);

} // namespace fusion::solve::banded
