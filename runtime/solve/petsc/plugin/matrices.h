// PETSc's matrices, from a `Problem`. All of these are collective.
#pragma once

#include "solve/petsc/plugin/session.h"

namespace fusion::solve::petsc {

/// Makes the assembled matrix, or the sum of the subdomains'.
void make_matrix(Matrix &matrix, const Problem &problem, MPI_Comm ranks);
/// Gives an assembled matrix new values in the same places.
void refill(Mat matrix, const SparseRows &rows);
/// The problem must outlive the matrix.
void make_matrix_free(Matrix &matrix, Problem &problem, MPI_Comm ranks);

/// Finds whether a matrix is symmetric, but for rounding, and tells PETSc.
bool note_symmetry(Mat matrix, MPI_Comm ranks);
/// Of an assembled matrix.
bool has_zero_on_diagonal(Mat matrix);

} // namespace fusion::solve::petsc
