// What a transform would cost on any number of ranks. It needs no MPI.
#pragma once

#include "comm/communicator.h"
#include "core/splits.h"
#include "spectral/problem.h"

namespace fusion::spectral {

struct Forecast {
  Traffic traffic; ///< Of one run, by all ranks, as the report counts it.
  /// The most that a rank needs during a run. All transforms share this memory.
  Index work_bytes = 0;
  /// The most that a rank sets aside for a filter's multiplier.
  Index multiplier_bytes = 0;
};

/// `parts` is what `plan_splits` gives for `layouts`, and `threads` is for each rank.
///
/// `multiplier` may be null, and then a filter keeps all modes. Otherwise it must work at every
/// point of the batch, and is called once for each mode there, unless the ranks need not trade.
Forecast forecast(const Problem &problem, std::span<const Layout> layouts,
                  std::span<const std::vector<int>> parts, int ranks, int threads,
                  const Launch *multiplier);

/// Whether the multiplier could change the forecast's traffic.
bool trades_modes(const Problem &problem, std::span<const Layout> layouts,
                  std::span<const std::vector<int>> parts, int ranks);

} // namespace fusion::spectral
