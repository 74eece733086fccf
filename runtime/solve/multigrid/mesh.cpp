#include "solve/multigrid/mesh.h"

#include "comm/packing.h"

namespace fusion::solve::multigrid {
namespace {

constexpr Index fewest_points_a_rank = 2048, fewest_slices_a_rank = 2;

} // namespace

std::vector<Offset> offsets_along(Axes axes, int reach) {
  const Offset most = {axes[0] * reach, axes[1] * reach, axes[2] * reach};
  std::vector<Offset> offsets;
  for (int i = -most[0]; i <= most[0]; ++i)
    for (int j = -most[1]; j <= most[1]; ++j)
      for (int k = -most[2]; k <= most[2]; ++k)
        offsets.push_back({i, j, k});
  return offsets;
}

Interval Mesh::slab(int rank) const {
  return rank < holders() ? Interval{cuts[rank], cuts[rank + 1]} : Interval{n[0], n[0]};
}

int Mesh::holder_of(Index slice) const {
  return static_cast<int>(std::ranges::upper_bound(cuts, slice) - cuts.begin()) - 1;
}

int Mesh::useful_ranks(int available) const {
  const Index most = std::min(points() / fewest_points_a_rank, n[0] / fewest_slices_a_rank);
  return static_cast<int>(std::clamp<Index>(most, 1, available));
}

bool Mesh::is_well_spread() const {
  for (int rank = 0; rank < holders() && holders() > 1; ++rank)
    if (slab(rank).size() < fewest_slices_a_rank)
      return false;
  return useful_ranks(holders()) == holders();
}

void Mesh::spread(int ranks) {
  cuts.assign(1, 0);
  for (int rank = 0; rank < ranks; ++rank)
    cuts.push_back(portion(n[0], ranks, rank).end);
}

Mesh Mesh::coarsened(Axes axes) const {
  Mesh coarse = *this;
  for (int axis = 0; axis < 3; ++axis)
    if (axes[axis])
      coarse.n[axis] = (n[axis] + 1) / 2;
  if (axes[0])
    for (Index &cut : coarse.cuts)
      cut = (cut + 1) / 2;
  return coarse;
}

} // namespace fusion::solve::multigrid
