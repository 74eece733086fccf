// Chooses each layout's process grid. It needs no MPI, so it can plan for any number of ranks.
#pragma once

#include "core/workload.h"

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

/// For each layout, the number of parts along each of its axes.
using Grids = std::vector<std::vector<int>>;

/// Each grid has `ranks` parts in all, and splits only axes that its layout's large arrays have.
///
/// A grid costs what the fullest rank holds of those arrays, margins included, and more if it makes
/// repeated transposes. Of the grids within a tenth of the cheapest, it takes the one that
/// transposes least, and then the one that splits preferred axes most. An order given by the user
/// disregards margins and transposes. Wishes that cannot be met are thrown as usage errors.
Grids plan_splits(std::span<const Axis> axes, std::span<const Layout> layouts,
                  const Workload &workload, const SplitWishes &wishes, int ranks);

} // namespace fusion
