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

/// Negates an assembled problem's matrix if its diagonal is all negative, as a Laplacian's is, and
/// says whether it has. Many preconditioners take only positive matrices.
bool make_positive(Problem &problem, MPI_Comm ranks);

/// But for rounding.
bool is_symmetric(Mat matrix, MPI_Comm ranks);
/// Of an assembled matrix.
bool has_zero_on_diagonal(Mat matrix);

} // namespace fusion::solve::petsc
