// Inverts dense matrices, through LAPACK.
#pragma once

#include "solve/banded/band.h"
#include "solve/system.h"

namespace fusion::solve::chains {

/// Collective. The library is opened only now, since that would slow the start of every program.
/// Throws a failure.
void load_lapack(Communicator &ranks);

/// Replaces a matrix, column by column, with its inverse, row by row. `scales` has the size of what
/// went into each diagonal entry, beside which the matrix may be mere rounding. Any thread may call
/// it.
banded::Verdict invert(Index rows, Number *matrix, const Number *scales);

} // namespace fusion::solve::chains
