// Reads `--split` and `--prefer`. What they get wrong is thrown as a usage error.
#pragma once

#include "core/mosaic_rules.h"

namespace fusion {

/// The grids that the user fixed. The others have no parts, but they have any mosaic that they must
/// share.
Grids fixed_grids(std::span<const Axis> axes, std::span<const Layout> layouts,
                  const MosaicRules &rules, const std::vector<std::string> &splits, int ranks);

std::vector<int> preferred_axes(std::span<const Axis> axes, std::string_view text);

} // namespace fusion
