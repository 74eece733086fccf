// The memory that multigrid will take, before there are any coefficients.
#pragma once

#include "solve/system.h"

namespace fusion::solve::multigrid {

/// On the fullest rank, for plain cycles that coarsen every axis. The operator is taken to be
/// symmetric unless a wall rules that out, and to differ from system to system.
Index forecast_bytes(const System &system, Domain &domain);

} // namespace fusion::solve::multigrid
