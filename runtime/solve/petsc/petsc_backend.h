// The methods that PETSc carries out: `direct`, `lowrank`, `petsc`, `bddc` and `fetidp`.
#pragma once

#include "solve/backend.h"

namespace fusion::solve::petsc {

/// If its filters would give a matrix more than so many entries, a factorisation first tries to do
/// without them, as the preconditioner of an iteration.
constexpr Index usual_dense_entries = 20'000'000;

std::unique_ptr<Backend> make_backend(const System &system, Index most_dense_entries);

} // namespace fusion::solve::petsc
