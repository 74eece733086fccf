// Which rank solves which systems of the batch. It needs no MPI.
//
// The sides of the grid of ranks that split the batch go on doing so. Those that split a line or a
// block share out what is left of the batch instead, so data moves only along them.
#pragma once

#include "solve/banded/arrangement.h"
#include "spectral/distribution.h"

namespace fusion::solve::banded {

class Division {
public:
  /// Unless it `deals`, ranks that would share out a part of the batch each take all of that part.
  Division(const Arrangement &arrangement, Domain &domain, bool deals = true);

  /// A rank's part of `Arrangement::whole`, or of `solved`. An idle rank's has no points.
  Batch share(int rank) const;
  Batch solved_share(int rank) const;
  /// The points of `box` that a rank's systems need, in an array with the dimensions of `model`.
  std::optional<Box> needed(const Array &model, Box box, int rank) const;

  /// By the dimensions of the batch.
  spectral::Distribution sides;

private:
  void deal(int parts, int stride);

  const Arrangement &arrangement;
};

/// The points of an unknown that are off its walls, or that the batch includes regardless.
Box reach_of(const Arrangement &arrangement, const Unknown &unknown);

} // namespace fusion::solve::banded
