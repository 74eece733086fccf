// PETSc's options, from the spec and the command line.
#pragma once

#include "solve/backend.h"
#include "solve/petsc/engine.h"

namespace fusion::solve::petsc {

struct SortedOptions {
  OptionValues own;    ///< Those of one solver, without their prefix.
  OptionValues global; ///< Those for no solver but for PETSc as a whole, such as `-log_view`.
};

/// `prefixes` are those of the run's other solvers. Malformed options are a `Failure`.
SortedOptions sort_options(const Settings &settings, std::vector<std::string> prefixes);

} // namespace fusion::solve::petsc
