// How an unknown's dimensions become a batch of meshes, and which ranks solve what. It needs no
// MPI.
#pragma once

#include "solve/multigrid/equations.h"
#include "solve/system.h"

#include <bitset>

namespace fusion::solve::multigrid {

using Dims = std::bitset<max_rank>;

/// The dimensions along which the compiler has found the unknown's points coupled.
Dims coupled_dims(const System &system);

/// The ranks that own parts of the same systems divide them anew: each takes whole systems if there
/// are enough, and else a slab of every one.
class Arrangement {
public:
  /// At most three dimensions are coupled. The ranks of `domain` may be imagined.
  Arrangement(const System &system, Domain &domain, Dims coupled);

  /// The points that a rank solves for.
  Box box_of(int rank) const;
  /// The same with one point along each coupled dimension, and so a point for each system.
  Box batch_of(int rank) const;
  /// The first of the ranks that own parts of the same systems as a rank.
  int first_of_team(int rank) const;
  /// Whether they solve each system together.
  bool shares_systems() const { return team_size > 1 && dealt_dim < 0; }

  const Dims coupled;
  std::array<int, 3> dims; ///< The dimension along each axis of the mesh, or -1.
  Frame frame;             ///< Its mesh has no team yet.

private:
  const Unknown &unknown() const { return system.unknowns[0]; }
  Cut cut(int dim, int rank) const;
  int place_in_team(int rank) const;
  void order_axes();
  void describe_axis(int axis);
  void divide();

  const System &system;
  Domain &domain;
  int team_size = 1;
  int dealt_dim = -1; ///< Along which a team's ranks take whole systems, if they do.
};

} // namespace fusion::solve::multigrid
