// Loops over a mesh, whose results do not depend on how ranks and threads divide it.
#pragma once

#include "solve/multigrid/rows.h"

namespace fusion::solve::multigrid {

struct Stream {
  const Table *table = nullptr;
  bool is_halved = false; ///< It has one slice for two of the sweep's.
};

/// Work on each slice. It may read what earlier stages left in the two neighbouring slices.
struct Stage {
  std::function<void(Index slice)> run;
  Table *written = nullptr; ///< What it changes that is later read from a neighbour.
  /// What it goes through, if no earlier stage of its list does.
  std::array<Stream, 3> streams = {};
};
using Stages = std::vector<Stage>;

/// Collective. Runs lists of stages in turn, but in one pass through memory: each stage follows
/// the one before at a distance of one slice.
void sweep(const Mesh &mesh, Items<std::span<const Stage>> lists);

/// Gives each thread a piece of some items, if they have enough points to repay it and the threads
/// are not busy already. An exception from any thread is thrown again.
void share(Interval items, Index points_in_each, const std::function<void(Interval)> &action);

template <class Action>
void for_each_slice(const Mesh &mesh, const Action &action) {
  share(mesh.slab(), mesh.n[1] * mesh.n[2], [&](Interval piece) {
    for (Index i = piece.begin; i < piece.end; ++i)
      action(i);
  });
}

/// Calls `action(j, parity)` for each half of each row of a slice.
template <class Action>
void for_each_half(const Mesh &mesh, const Action &action) {
  for (Index j = 0; j < mesh.n[1]; ++j)
    for (int parity = 0; parity < 2; ++parity)
      action(j, parity);
}

/// Sums over a mesh, which are added up slice by slice.
class Tally {
public:
  /// Starts so many sums at zero.
  void start(const Mesh &mesh, int sums);
  double *operator[](Index slice) { return &parts[slice * sums]; }
  /// Collective.
  std::span<const double> totals();

private:
  Communicator *team = nullptr;
  int sums = 0;
  std::vector<double> parts;
};

/// Collective. Some sums, to which `visit` adds for each half of a fair sample of the rows.
std::vector<double>
survey(const Mesh &mesh, int sums,
       const std::function<void(double *, Index i, Index j, int parity)> &visit);

} // namespace fusion::solve::multigrid
