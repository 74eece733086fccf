// The two ways in which the ranks of one communicator combine some arrays.
#pragma once

#include "comm/batch.h"
#include "comm/lanes.h"

namespace fusion {

/// All its ranks get the same bits. Its calls are collective.
class Combination {
public:
  virtual ~Combination() = default;

  /// `overlapped` says that other work comes before `finish`.
  virtual void start(bool overlapped) = 0;
  virtual void finish() = 0;
};

/// Through shared memory within a node, and by a collective between nodes. It counts as one message
/// from each rank.
std::unique_ptr<Combination> combine_across(LanePool &pool, std::span<const Summand> summands);

/// Deals the points out, and sends each rank all the terms of its own, so that the sums are local.
/// The results go back the same way. That is two steps, however many ranks there are. In `pool`,
/// every rank is a node.
std::unique_ptr<Combination> combine_locally(LanePool &pool, std::span<const Summand> summands);
/// What so many ranks send in all for that. It needs no MPI.
Traffic local_traffic(const Communicator &any, int ranks, std::span<const Summand> summands);

} // namespace fusion
