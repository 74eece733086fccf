// The rows of the inverse response matrices that one rank holds.
#pragma once

#include "solve/chains/population.h"

namespace fusion::solve::chains {

/// Calls are collective.
class Matrices {
public:
  explicit Matrices(const Schedule &schedule);
  /// What it takes from `Memory` at some seat.
  static Index forecast_bytes(const Schedule &schedule, int seat);

  /// Builds and inverts them, and gives what this rank found. If all is sound, `spread` follows.
  Finding build(Population &population);
  void spread();
  /// Replaces each member's part of its team's field by the inverses times their sum.
  void apply(Number *field);

  /// The entries of the rows that this rank holds.
  std::span<Number> entries() const;

private:
  /// The slabs of a chain, the diagonal last.
  std::vector<Slab> slabs_of(Index place) const;
  Index size_of(const Slab &slab) const;
  Number *row_at(Index row) const;
  /// Where its builder keeps a slab.
  std::span<Number> home_of(const Slab &slab);
  int builder_of(Index place) const;
  /// Adds up the team's parts of some slabs, and hands them to their builders.
  void run_round(Population &population, std::span<const Slab> slabs);
  Finding invert_all() const;
  void multiply();

  const Schedule &schedule;
  Communicator ranks, team;
  const int seat;
  const Interval held, needed, collected;
  banded::Buffer buffer, round_buffer;
  Number *store;
  std::vector<Leg> legs;
  std::vector<Index> shares; ///< How many reals of the team's field each member collects.
  std::vector<Number> sums, givens, results, scales;
  std::vector<double> forms[2];
  std::vector<MPI_Request> requests;
};

} // namespace fusion::solve::chains
