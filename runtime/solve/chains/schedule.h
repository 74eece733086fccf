// Which rank does what with each chain. It needs no MPI, so a plan makes the same one.
//
// A *team* sweeps some chains, and each of its members takes a box of the velocity axes. Ranks have
// *seats*, team after team. The rows of all response matrices are numbered in the order of the
// teams' chains, and the seats *hold* consecutive runs of them, of equal cost. One member of a
// chain's team *collects* its sums for the holders, and the holder of its first row *builds* it.
#pragma once

#include "comm/redistribution.h"
#include "core/command_line.h"
#include "solve/chains/chains.h"

namespace fusion::solve::chains {

/// What goes between a collector and another seat in each solve.
struct Leg {
  int collector, holder;
  Interval needed, held; ///< The rows that go to the holder, and those that come back.
};

/// The ranks among which an unknown moves, with their boxes in its layout and in their sweeps.
struct Circle {
  std::vector<int> ranks;
  Shares homes, jobs;
};

class Schedule {
public:
  Schedule(const Chains &chains, Domain &domain, Integrals integrals);
  /// Heeds the run's options, and otherwise takes the strategy that should be quicker.
  static Schedule choose(const Chains &chains, Domain &domain);

  int seats() const { return static_cast<int>(rank_at.size()); }
  /// The places in `order` of the chains of a seat's team.
  Interval chains_of(int seat) const {
    return {team_starts[seat / team_size], team_starts[seat / team_size + 1]};
  }
  const Chain &chain(Index place) const { return chains.all[order[place]]; }
  Interval rows_of(Interval places) const {
    return {first_rows[places.begin], first_rows[places.end]};
  }
  Interval rows_of(Index place) const { return rows_of({place, place + 1}); }
  /// The places of the chains that have any of some rows.
  Interval chains_with(Interval rows) const;
  /// How many entries the matrices have before a row.
  Index entries_before(Index row) const;
  Index entries() const { return first_entries.back(); }
  Batch velocity_of(int rank) const;

  Interval held(int seat) const { return {held_starts[seat], held_starts[seat + 1]}; }
  /// The places of the chains that a seat builds, and of those that it collects.
  Interval built(int seat) const;
  Interval collected(int seat) const {
    return {collected_starts[seat], collected_starts[seat + 1]};
  }
  int holder_of(Index row) const;
  int collector_of(Index place) const;
  std::vector<Leg> legs() const;
  Circle circle_of(int unknown, int rank) const;

  /// What all ranks send in one solve.
  Traffic traffic() const;
  /// The most work of any rank over the mean: in the matrices, and in the sweeps.
  double heaviest_rows() const;
  double heaviest_sweep() const;

  const Chains &chains;
  Domain &domain;
  const Integrals integrals;
  int team_size = 1;
  bool moves = false; ///< Otherwise each rank sweeps the points that it owns.
  std::vector<int> rank_at, seat_of;
  std::vector<Index> order; ///< The chains' numbers.

private:
  /// A rank's place in the grid along some axes, of how many.
  Cut cut_of(std::span<const int> axes, int rank) const;
  std::span<const int> velocity_axes() const;
  std::span<const int> mode_axes() const;
  void seat_ranks();
  void deal_chains();
  /// Fills the seats in turn up to a cost, and says whether that leaves no row.
  bool cut_rows(Index most_entries);
  void share_rows();
  Index points_in_team(int seat) const;
  double cost() const;

  int crew = 1;                   ///< How many ranks have the same modes and the same velocity.
  int slices = 1, sliced_dim = 0; ///< So many of those cut a velocity axis further.
  std::vector<int> place_in_crew;
  std::vector<Index> team_starts, first_rows, first_entries, held_starts, collected_starts;
};

} // namespace fusion::solve::chains
