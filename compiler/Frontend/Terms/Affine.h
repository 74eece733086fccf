// Checks that an equation is affine in the unknowns of its solve.
#pragma once

#include "Frontend/Terms/Graph.h"

namespace fusion::frontend {

/// `where` may be null.
void proveAffine(Reporter &reporter, Place place, Term residual, Term where,
                 ArrayRef<const State *> unknowns);

} // namespace fusion::frontend
