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

/// Sets `box` to each of its parts outside the holes from the `first`th on, and calls `visit`.
template <class Visit>
// NOLINTNEXTLINE(misc-no-recursion): once for each hole.
void visit_outside_holes(const Call &launch, Box &box, int rank, const Visit &visit,
                         std::size_t first = 0) {
  const std::size_t offset = 2 * (first + 1) * rank;
  if (offset >= launch.bounds.size())
    return visit();
  const Box hole = box_from(launch.bounds.data() + offset, rank);
  // NOLINTNEXTLINE(misc-no-recursion)
  for_each_outside(box, hole, rank, [&](const Box &part) {
    box = part;
    visit_outside_holes(launch, box, rank, visit, first + 1);
  });
}

/// Calls the kernel on the parts of the tile's box outside the holes, which changes that box.
inline void call_outside_holes(const Call &launch, Tile &tile, int rank) {
  visit_outside_holes(launch, tile.box, rank, [&] { launch.kernel(tile); });
}

inline Index points_outside_holes(const Call &launch, Box box, int rank) {
  Index points = 0;
  visit_outside_holes(launch, box, rank, [&] { points += volume(rank, box); });
  return points;
}

} // namespace fusion::sweep
