// Each method, as options of PETSc's.
#pragma once

#include "solve/petsc/engine.h"

namespace fusion::solve::petsc {

/// What the choice of options depends on.
struct Traits {
  bool symmetric = false, zero_on_diagonal = false, matrix_free = false, subdomains = false;
};

/// Those that the user's own may replace.
OptionValues default_options(const Recipe &recipe, const Traits &traits);

/// Whether all that the solver would keep for another matrix follows from the pattern. Anything
/// that followed from the values would give a restart other bits.
bool keeps_only_pattern(const Recipe &recipe, const Traits &traits);

} // namespace fusion::solve::petsc
