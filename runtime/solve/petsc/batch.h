// The separate systems of a batch, which PETSc sees as one.
#pragma once

#include "solve/petsc/numbering.h"

namespace fusion::solve::petsc {

/// Numbers the systems in which this rank has a part. Its calls are collective.
class Batch {
public:
  Batch(const System &system, Communicator &ranks);

  void renumber(const Numbering &numbering);

  int systems() const { return count; }
  int system_of(int row) const { return row_systems[row]; }

  /// Over all ranks, for each system.
  void norms(std::span<const double> vector, std::vector<double> &results);
  /// The same for the largest magnitude, which keeps a NaN.
  void peaks(std::span<const double> vector, std::vector<double> &results);
  /// The sum of a number of each system's, over all systems on all ranks.
  double total(std::span<const double> numbers);

private:
  struct Side {
    int axis;
    Interval slots;
  };

  const System &system;
  Communicator &ranks;
  std::vector<Side> sides;
  int count = 1;
  std::unique_ptr<Communicator> sharers; ///< The ranks that have the same systems.
  std::vector<int> row_systems;
};

} // namespace fusion::solve::petsc
