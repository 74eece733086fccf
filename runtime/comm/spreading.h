// Gives boxes to every rank: through shared memory within a node, and by MPI between nodes.
#pragma once

#include "comm/lanes.h"
#include "core/strided.h"

#include <optional>

namespace fusion {

/// Both memories are addressed by the same indices.
struct Spread {
  Element element;
  int dims;
  View target, source;
};

/// Collective. Every rank gets the box from `root`.
void broadcast_box(LanePool &pool, const Spread &spread, const Box &box, int root);
/// Collective. Every rank gets what it `wants` of any box that `box_of` gives for each. The caller
/// counts the traffic.
void gather_boxes(LanePool &pool, const Spread &spread, const Box &wants,
                  const std::function<std::optional<Box>(int)> &box_of);

} // namespace fusion
