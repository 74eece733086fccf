// What every rank holds of an array, for planning a redistribution. It needs no MPI.
#pragma once

#include "comm/domain.h"
#include "comm/redistribution.h"

namespace fusion {

/// The box that `pick` gives for each rank's share.
template <class Pick>
Shares shares_of(Domain &domain, Array array, Pick pick) {
  Shares shares(domain.communicator().size());
  for (int rank = 0; rank < std::ssize(shares); ++rank) {
    domain.deal(array, rank);
    shares[rank] = {pick(array)};
  }
  return shares;
}

/// The points that each rank owns.
Shares owned_shares(Domain &domain, const Array &array);
/// Shares of an array, less those that cannot be a redistribution's sources.
Shares as_sources(Domain &domain, const Array &array, Shares shares);
/// Sources that fill any window: each rank's slots, and its margins past the ends.
Shares window_sources(Domain &domain, const Array &array);

} // namespace fusion
