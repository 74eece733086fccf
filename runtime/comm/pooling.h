// How ranks put an array together along some axes, by a reduction, a slice or a gather. It needs no
// MPI, but to make a communicator.
//
// In a grid, the ranks of a group have the same window of the result. In a mosaic their windows may
// only overlap, so they fill a *frame* that holds them all, and each takes its own part of that.
#pragma once

#include "comm/domain.h"

namespace fusion {

class Pooling {
public:
  /// `merged` has the axes of `layout` along which ranks give different parts or terms. The result
  /// lacks them, or holds them whole.
  Pooling(Domain &domain, int layout, std::span<const int> merged, const Array &result);

  /// Otherwise the ranks are a group of the grid, and need no clusters, frames or gifts.
  bool is_tiled() const { return grid.is_tiled(merged); }
  /// Results with the same key are pooled by the same ranks.
  unsigned key() const { return is_tiled() ? grid.mosaic()->mask_of(kept) : 0; }

  Cluster cluster_of(int rank) const { return grid.cluster_of(merged, kept, rank); }
  ProcessGrid::Company &company() const { return grid.company(merged, kept); }

  Box window_of(int rank) const;
  Box frame(const Cluster &cluster) const;
  /// Any part of the frame that a member fills. Those of two members overlap only if they differ
  /// along a merged axis that the result lacks.
  std::optional<Box> gift(const Cluster &cluster, int member) const;

private:
  Domain &domain;
  ProcessGrid &grid;
  std::span<const int> merged;
  const Array &result;
  AxisList kept, both; ///< The result's split axes; and those with the merged ones.
};

} // namespace fusion
