// Combines arrays over ranks: through shared memory within a node, and by MPI between nodes.
#pragma once

#include "comm/lanes.h"
#include "comm/process_grid.h"
#include "fusion/exchange.h"
#include "profile/timers.h"

namespace fusion {

/// Collective. An array with no dimensions holds the partials of `threads` threads.
std::unique_ptr<Reduction> plan_reduction(ProcessGrid &grid, Lanes &lanes, Timer &timer,
                                          std::span<const ReductionItem> items,
                                          std::span<const int> axes, int threads,
                                          bool reproducible);

} // namespace fusion
