// Chooses each layout's process grid. It needs no MPI, so it can plan for any number of ranks.
#pragma once

#include "core/axis.h"

#include <span>

namespace fusion {

struct Layout {
  std::string name;
  std::vector<int> axes; ///< Those that may be split, the first by preference.
};

/// What the user asked for, as typed.
struct SplitWishes {
  std::vector<std::string> splits; ///< Each is `NAME=AXIS:N,...`.
  std::string prefer;              ///< `AXIS,...`
};

/// For each layout, the number of parts along each of its axes; their product is `ranks`.
///
/// Of the grids whose largest box, with `margins` slots added along each axis that is split, is
/// within a tenth of the least possible, it takes the one that splits preferred axes most. An order
/// given by the user disregards margins. Wishes that cannot be met are thrown as usage errors.
std::vector<std::vector<int>> plan_splits(std::span<const Axis> axes,
                                          std::span<const Index> margins,
                                          std::span<const Layout> layouts,
                                          const SplitWishes &wishes, int ranks);

} // namespace fusion
