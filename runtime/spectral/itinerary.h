// A route, cut into pieces that keep its buffers small and its messages travelling during the work.
// It needs no MPI, so the planner counts what a run would send.
//
// If it can, the batch is cut into *rounds*, which follow each other through the stages: a hop
// carries one while the stages on both sides work on others. Otherwise each hop is cut into
// *chunks*, which travel while the stage on its space side works on the next.
#pragma once

#include "comm/redistribution.h"
#include "spectral/phase.h"

namespace fusion::spectral {

/// The move from one stage, its *near* side, to the next, its *far* side.
struct Hop {
  Element element;
  DimOrder order; ///< That of its buffers.
  int chunk_dim = 0, chunks = 1;
};

class Itinerary {
public:
  /// For the team whose points on the space side are `box`.
  Itinerary(const Problem &problem, const Teams &teams, const Box &box, const Support &support,
            const Tuning &tuning);

  /// What a rank holds in a round: after a stage's passes, of one chunk of the hop that follows; or
  /// before them, in all.
  Box near_box(int stage, Index round, int chunk, int rank) const;
  Box far_box(int stage, Index round, int rank) const;

  /// Rounds are alike, but for a shorter last one. Gives the first that is like this one.
  Index model_of(Index round) const;
  /// The models: one or two.
  std::vector<Index> models() const;
  /// The boxes of all ranks on the two sides of a hop, with their dimensions in the hop's order.
  std::pair<Shares, Shares> shares(int hop, Index round, int chunk) const;
  /// What the team sends in one run.
  Traffic traffic(Index longest_message) const;

  /// The boxes at which a rank needs the multiplier: one for all rounds, or one for each.
  std::vector<Box> multiplier_boxes(int rank) const;

  const Problem &problem;
  const Route route;
  std::vector<Hop> hops;
  Index rounds = 1;

private:
  void cut_rounds(const Teams &teams, Index wanted);
  void cut_chunks(int hop, Index wanted);
  Box round_box(Index round) const;

  Box box;
  int ranks;
  int round_dim = 0;
  Index round_size;
};

/// Where one rank keeps the data of an itinerary.
struct Workplace {
  Workplace(const Itinerary &itinerary, int rank, const Tuning &tuning);

  std::vector<Phase> phases;    ///< For each stage.
  std::vector<Frame> near, far; ///< For each hop.
  Index bytes;
};

} // namespace fusion::spectral
