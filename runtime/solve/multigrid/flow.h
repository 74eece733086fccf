// Operators with advection.
//
// Restriction that follows the transposed operator is exact for rows of any scale. But with a flow
// it leans downstream while interpolation leans upstream, and the coarse operators become unstable.
// Where the flow is strong, restriction must be the transpose of interpolation.
#pragma once

#include "solve/multigrid/stencil.h"

namespace fusion::solve::multigrid {

/// Collective. Whether the flow across a cell rivals diffusion at more than a few points.
bool has_strong_flow(const Stencil<double> &op);

/// Collective. With just enough diffusion added that no centred difference has a coefficient of its
/// diagonal's sign, on which smoothers would diverge. The operator is not a symmetric one.
Stencil<double> upwinded(Arena &arena, const Stencil<double> &op);

} // namespace fusion::solve::multigrid
