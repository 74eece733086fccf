// Which axes of a program can be split as a mosaic.
#pragma once

#include "core/splits.h"

#include <optional>
#include <set>

namespace fusion {

/// Every layout that has all of a mosaic's axes uses that mosaic.
bool takes_mosaic(const Layout &layout, std::span<const int> tiled);
/// Whether such a layout has no other axis for the ranks that the mosaic's parts leave over.
bool strands_ranks(const Layout &layout, std::span<const int> tiled, int parts, int ranks);

/// Its sets of axes are rising.
class MosaicRules {
public:
  MosaicRules(std::span<const Axis> axes, std::span<const Layout> layouts,
              const Workload &workload);

  /// Why some axes cannot be cut into so many parts, in the user's terms.
  std::optional<std::string> objection(std::span<const int> tiled, int parts) const;
  /// The largest sets that the layouts allow, where shorter axes come first.
  std::set<std::vector<int>> candidates() const;
  std::shared_ptr<const Mosaic> make(std::vector<int> tiled, int parts) const;

private:
  /// Those that a larger set could not mend.
  std::optional<std::string> lasting_objection(std::span<const int> tiled) const;

  std::span<const Axis> axes;
  std::span<const Layout> layouts;
  const Workload &workload;
  std::vector<bool> has_margins; ///< By axis.
};

} // namespace fusion
