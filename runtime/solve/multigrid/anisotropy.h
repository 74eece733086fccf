// Along which axes a point smoother leaves an error smooth.
#pragma once

#include "solve/multigrid/stencil.h"

#include <optional>

namespace fusion::solve::multigrid {

/// Collective. The axes that are seldom much weaker than the strongest, which may be coarsened.
/// There are none if the anisotropy changes direction, unless the mesh is too small to tell.
std::optional<Axes> smooth_axes(const Stencil<double> &op);

} // namespace fusion::solve::multigrid
