// Deals tasks out to threads, and has all ranks agree on how they went.
#pragma once

#include "comm/communicator.h"

namespace fusion::solve::multigrid {

/// Collective. Calls `action(task, thread)` for so many tasks. Each thread has a run of them, since
/// neighbouring systems may share cache lines; it then takes what others have left.
/// Throws on every rank the `Failure` of the first task that has one.
void run_tasks(Communicator &ranks, Index tasks, int threads,
               const std::function<void(Index, int)> &action);

} // namespace fusion::solve::multigrid
