// The matrix that PETSc factors, or makes its preconditioner from. All of these are collective.
#pragma once

#include "solve/petsc/real_form.h"

namespace fusion::solve::petsc {

enum class Likeness : std::uint8_t {
  /// A sum that has slots is one more unknown, whose rows follow its rank's own and have a right
  /// side of zero. Filters make dense rows.
  exact,
  /// Such sums are left out, and filters are cut down to their `nearest_taps`.
  sparse,
};

SparseRows assemble(const RealForm &form, Likeness likeness, Communicator &ranks);

/// About how many entries the filters give to the exact matrix, on all ranks together.
Index filter_entries(const RealForm &form, Communicator &ranks);

/// The global number of each slot that holds an unknown, and else `no_row`, if this rank has so
/// many rows.
std::vector<int> global_numbers(const RealForm &form, int rows, Communicator &ranks);

/// Builds a row from entries in any order.
class RowBuilder {
public:
  void add(int column, double weight) { entries.emplace_back(column, weight); }
  /// Adds up the entries of each column, and begins afresh.
  void append_to(SparseRows &rows);

private:
  std::vector<std::pair<int, double>> entries;
};

} // namespace fusion::solve::petsc
