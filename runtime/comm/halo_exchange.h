// The plan behind `Halo`.
#pragma once

#include "comm/domain.h"
#include "core/memory.h"
#include "profile/timers.h"

namespace fusion {

/// Collective. `number` tells this plan's messages from those of others that are under way.
std::unique_ptr<Halo> plan_halo(Domain &domain, Memory &memory, Timer &timer, int number,
                                const Array &array, std::span<const HaloDim> dims, HaloNeeds needs,
                                Site site);

/// In bytes.
struct HaloMessages {
  std::vector<Index> sent, received;
};

/// What any rank trades in one fill, given its share of the array. It needs no MPI.
HaloMessages halo_messages(Domain &domain, const Array &share, std::span<const HaloDim> dims,
                           HaloNeeds needs, int rank);

} // namespace fusion
