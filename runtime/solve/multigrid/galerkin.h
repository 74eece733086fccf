// The operator on a coarser mesh.
#pragma once

#include "solve/multigrid/transfer.h"

namespace fusion::solve::multigrid {

/// Collective. Restriction, times the operator, times interpolation. It is always in double
/// precision, since the errors in its rows' sums grow fourfold from level to level.
template <class Real>
Stencil<double> galerkin(Arena &arena, const Stencil<double> &op, const Basis<Real> &basis);

} // namespace fusion::solve::multigrid
