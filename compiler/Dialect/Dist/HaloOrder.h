// Where the halos of a sweep stand among its stages.
#pragma once

#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

/// With `overlap`, each halo goes as early in the sweep as it can, and one that must write walls
/// later than that splits the sweep. Without, they all go before it.
void arrangeHalos(SweepOp sweep, bool overlap);

} // namespace fusion::dist
