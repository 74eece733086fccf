// Decides which ranks combine each array of a reduction.
#pragma once

#include "comm/domain.h"
#include "comm/lanes.h"
#include "fusion/exchange.h"
#include "profile/timers.h"

namespace fusion {

struct Summation {
  int layout;
  std::vector<int> axes;
  bool reproducible;
  bool is_local; ///< Arrays go by `combine_locally`. Scalars never do.
};

/// Collective. An array with no dimensions holds the partials of `threads` threads.
std::unique_ptr<Reduction> plan_reduction(Domain &domain, Lanes &lanes, Timer &timer,
                                          std::span<const ReductionItem> items,
                                          const Summation &summation, int threads);

/// What a rank sends in one run; but local sums all count for the first rank of each group. It
/// needs no MPI.
Traffic reduction_traffic(Domain &domain, std::span<const ReductionItem> items,
                          const Summation &summation, int rank);

} // namespace fusion
