// Chooses each layout's process grid. It needs no MPI, so it can plan for any number of ranks.
#pragma once

#include "core/mosaic.h"
#include "core/workload.h"

#include <memory>

namespace fusion {

struct Layout {
  std::string name;
  std::vector<int> axes; ///< Those that may be split, the first by preference.
};

/// What the user asked for, as typed.
struct SplitWishes {
  std::vector<std::string> splits; ///< Each is `NAME=AXIS:N,...`; `A+B:N` is a mosaic.
  std::string prefer;              ///< `AXIS,...`
};

/// How ranks divide a layout.
struct Grid {
  std::vector<int> parts; ///< Along each of its axes, but 1 along those of the mosaic.
  /// A run has at most one, which every layout with all its axes shares.
  std::shared_ptr<const Mosaic> mosaic = nullptr;

  int mosaic_parts() const { return mosaic ? mosaic->parts() : 1; }
  /// As `--split` spells them.
  std::vector<std::pair<std::string, int>> named(const Layout &layout,
                                                 std::span<const Axis> axes) const;
};

/// One for each layout.
using Grids = std::vector<Grid>;

/// Each grid has `ranks` parts in all, and splits only axes that its layout's large arrays have.
///
/// A grid costs what the fullest rank holds of those arrays, margins included, and more if it makes
/// repeated transposes. Of the grids within a tenth of the cheapest, it takes the one that
/// transposes least, and then the one that splits preferred axes most. An order given by the user
/// disregards margins and transposes. Short axes become a mosaic where that is clearly cheaper than
/// any grid. Wishes that cannot be met are thrown as usage errors.
Grids plan_splits(std::span<const Axis> axes, std::span<const Layout> layouts,
                  const Workload &workload, const SplitWishes &wishes, int ranks);

} // namespace fusion
