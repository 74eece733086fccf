// Stops a run whose arrays cannot fit, before it has touched them.
#pragma once

#include "fusion/context.h"

namespace fusion {

/// Collective, once the layouts are split and before their arrays have memory. The error names the
/// number of ranks that would do.
void require_room(Context::State &run);

} // namespace fusion
