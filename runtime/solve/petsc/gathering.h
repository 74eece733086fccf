// Has rank 0 factor a small matrix alone. That is about as quick as sharing the work, and gives the
// same bits in every run: on several ranks MUMPS adds up messages in the order in which they come.
#pragma once

#include "comm/communicator.h"
#include "solve/petsc/engine.h"

namespace fusion::solve::petsc {

/// Its calls are collective.
class Gathering {
public:
  static bool suits(const Problem &problem, const Recipe &recipe, Communicator &ranks);

  /// Leaves all of the problem on rank 0, and no rows on the others.
  Gathering(Problem &problem, Communicator &ranks);

  /// Gives `right_side` the ranks' parts.
  void take(std::span<const double> part);
  /// Gives each rank its part of `solution`.
  void give(std::span<double> part) const;

  std::vector<double> right_side, solution; ///< Whole on rank 0, and empty on the others.

private:
  Communicator &ranks;
  std::vector<int> counts, firsts; ///< Of each rank's rows, on rank 0.
};

} // namespace fusion::solve::petsc
