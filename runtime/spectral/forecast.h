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

/// The modes that a team keeps, given its points on the space side.
using SupportOf = std::function<Support(const Box &)>;

/// `grids` is what `plan_splits` gives for `layouts`, and `threads` is for each rank. `ranks` may
/// be imagined. `support_of` is asked once for each box that could have modes of its own.
Forecast forecast(const Problem &problem, std::span<const Layout> layouts, const Grids &grids,
                  const Communicator &ranks, int threads, const SupportOf &support_of);

/// Whether the multiplier could change the forecast's traffic.
bool trades_modes(const Problem &problem, std::span<const Layout> layouts, const Grids &grids,
                  int ranks);

} // namespace fusion::spectral
