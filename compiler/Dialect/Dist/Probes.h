// Which small stages of a time loop depend on a slice of a larger array.
//
// They run after the tiles of several steps, and those that compute a source run before. So a stage
// of each kind in one sweep would keep the loop from being tiled.
#pragma once

#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

class Probes {
public:
  explicit Probes(ModuleOp module);

  /// Whether just one of two stages depends on a probe.
  bool separate(StageOp left, StageOp right) const {
    return followers.contains(left) != followers.contains(right);
  }

private:
  void follow(field::LoopOp loop);

  DenseSet<Operation *> followers;
};

} // namespace fusion::dist
