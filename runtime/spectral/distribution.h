// Which rank holds which part of a transform's data. It needs no MPI.
#pragma once

#include "core/splits.h"
#include "spectral/problem.h"

namespace fusion::spectral {

/// One of `parts` even parts, the larger ones first.
Interval part_of(Interval whole, Index parts, Index part);

/// What a rank holds of `whole`. No rank holds more than rank 0.
Box share_of(const Distribution &sides, Box whole, int rank);

/// The ranks fall into *teams*, which have different parts of the batch, or copies of it, in both
/// layouts. Teams never trade, so each prunes and routes its data in its own way.
struct Teams {
  Teams(const Problem &problem, std::span<const Layout> layouts, const Grids &grids, int ranks);

  /// The points of the space side that belong to the team of a rank.
  Box box_of(const Problem &problem, int rank) const;

  Distribution between;      ///< Tells teams apart, by the numbers of all ranks.
  Distribution space, modes; ///< The two layouts within a team, by the team's own numbers.
  int size;                  ///< The ranks of one team.
  std::vector<int> axes;     ///< Those of the space layout along which a team's ranks differ.

private:
  /// To the sides its parts are copies, and then each takes only its own box of the batch.
  std::shared_ptr<const Mosaic> mosaic;
  int ranks_a_tile = 1;
};

} // namespace fusion::spectral
