// Calls a kernel on the points that its launch allows.
#pragma once

#include "fusion/sweep.h"
#include "sweep/region.h"

#include <span>

namespace fusion::sweep {

/// A launch whose bounds may lie anywhere.
struct Call {
  Call(const Launch &launch) // NOLINT(google-explicit-constructor): it only lends a type.
      : kernel(launch.kernel), bounds(launch.bounds) {}
  Call(Kernel kernel, std::span<const Index> bounds) : kernel(kernel), bounds(bounds) {}

  Kernel kernel;
  std::span<const Index> bounds;
};

/// Shrinks a box to the launch's bounds. Gives false if nothing is left.
inline bool keep_to_bounds(const Call &launch, Box &box, int rank) {
  if (launch.bounds.empty())
    return volume(rank, box) > 0;
  return narrow(box, box_from(launch.bounds.data(), rank), rank);
}

/// Calls the kernel on the parts of the tile's box outside the holes from the `first`th on, which
/// changes that box.
// NOLINTNEXTLINE(misc-no-recursion): once for each hole.
inline void call_outside_holes(const Call &launch, Tile &tile, int rank, std::size_t first = 0) {
  const std::size_t offset = 2 * (first + 1) * rank;
  if (offset >= launch.bounds.size())
    return launch.kernel(tile);
  const Box hole = box_from(launch.bounds.data() + offset, rank);
  // NOLINTNEXTLINE(misc-no-recursion)
  for_each_outside(tile.box, hole, rank, [&](const Box &part) {
    tile.box = part;
    call_outside_holes(launch, tile, rank, first + 1);
  });
}

} // namespace fusion::sweep
