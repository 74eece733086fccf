// Gives boxes to every rank: through shared memory within a node, and by MPI between nodes.
#pragma once

#include "comm/lanes.h"
#include "core/strided.h"

namespace fusion {

/// Both memories are addressed by the same indices.
struct Spread {
  Element element;
  int dims;
  View target, source;
};

/// Collective. Every rank gets the box from `root`.
void broadcast_box(LanePool &pool, const Spread &spread, const Box &box, int root);
/// Collective. Every rank gets the box that `box_of` gives for each.
void gather_boxes(LanePool &pool, const Spread &spread, const std::function<Box(int)> &box_of);

} // namespace fusion
