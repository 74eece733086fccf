// Holds every system of a batch to its tolerance, by its true residual.
//
// PETSc's own tests measure the whole batch at once, and often through the preconditioner. So it is
// only ever asked for a correction, with each system's residual scaled by what that system may
// keep, and is asked again while any is too large.
#pragma once

#include "solve/petsc/batch.h"
#include "solve/petsc/real_form.h"
#include "solve/petsc/shared_engine.h"

namespace fusion::solve::petsc {

struct Goal {
  Tolerances tolerances;
  double least_reduction; ///< That one correction is asked for.
  bool accept_rounding_floor;
  bool is_direct; ///< Each correction should be exact, so a miss means a singular matrix.
};

class Refinement {
public:
  Refinement(Batch &batch, SharedEngine &engine, Communicator &ranks)
      : batch(batch), engine(engine), ranks(ranks) {}

  /// The engine's problem may have more rows than the form.
  void resize(int form_rows, int engine_rows);
  /// Collective. Improves `solution`, or throws a `Failure`. Spoils `right_side`.
  Outcome solve(RealForm &form, const Goal &goal);

  std::vector<double> right_side, solution;

private:
  /// Scales each system by a power of two, so that no norm overflows or vanishes.
  void normalise(const Tolerances &tolerances);
  void restore_scale();
  void measure(RealForm &form);
  /// Starts from zero wherever that is better.
  void vet_start(RealForm &form);
  /// Marks the systems that have finished, and says whether all have.
  bool sift(RealForm &form, const Goal &goal, bool has_corrected);
  Verdict correct(const Goal &goal, double strictness, Index most_iterations);
  double worst_residual();
  Failure failure(const Goal &goal, const Verdict &last, Index iterations);

  Batch &batch;
  SharedEngine &engine;
  Communicator &ranks;
  std::vector<double> residual, correction, magnitudes;
  // For each system:
  std::vector<double> scales, sizes, targets, residuals, floors, changes, lengths, weights;
  std::vector<bool> is_done;
};

} // namespace fusion::solve::petsc
