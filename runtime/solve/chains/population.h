// One rank's part of the operator, packed chain by chain, and the sweeps along its chains.
#pragma once

#include "solve/chains/cargo.h"
#include "solve/chains/kernels.h"

namespace fusion::solve::chains {

/// Columns of a chain's response matrix. That after the last holds the main diagonal of D.
struct Slab {
  static constexpr Index most_columns = 8;

  Index place; ///< In the schedule's order.
  Interval columns;
};

/// What is wrong with a chain, and its number.
struct Finding {
  banded::Verdict verdict = banded::Verdict::sound;
  Index chain = 0;

  /// Keeps the worse, or of two alike the earlier.
  void include(const Finding &other) {
    if (std::pair(other.verdict, chain) > std::pair(verdict, other.chain))
      *this = other;
  }
};

/// Its calls need no other rank. A *field* has a number for each row of the team's matrices.
class Population {
public:
  /// It takes no memory until `clear`, so a plan can make one for any rank.
  Population(const Schedule &schedule, int rank);
  Index forecast_bytes() const;

  /// Begins a set-up, in which `pack` then takes each diagonal.
  void clear(bool pivots);
  void pack(int diagonal, const Rack &weights);
  /// The sum over all ranks tells operators apart, and does not depend on the split.
  std::uint64_t fingerprint() const { return hash; }
  Finding factor();
  /// This rank's part of `D - C A^-1 B`, column by column. Any thread may call it.
  void respond(const Slab &slab, Number *columns);

  /// This rank's part of `r - C A^-1 b`. There is a rack for each unknown.
  void take_moments(std::span<const Rack> right_sides, Number *field);
  /// Writes `phi` and `A^-1 (b - B phi)`. Gives any residual, or infinity if a result is not
  /// finite.
  double finish(std::span<const Rack> right_sides, std::span<const Rack> results,
                const Number *field, bool measures);

private:
  /// One of the team's chains.
  struct Job {
    const Chain *chain;
    Index first_cell, first_row, rows;
    banded::BandForm band;
    Index start, group_size;    ///< In reals. A group has its band, and then its strands.
    std::vector<Index> strands; ///< Where each diagonal of B and C lies in a group.
  };
  /// A thread takes one at a time. They do not depend on the threads, so nor do the sums.
  struct Task {
    Index job;
    Interval groups;
    Index first_sum;
  };

  void lay_out(bool pivots);
  Index vector_size(const Job &job) const { return job.band.rows * values.size(); }
  double *group_of(const Job &job, Index group) const {
    return store + job.start + group * job.group_size;
  }
  Index flag_of(const Job &job, Index group, int diagonal) const;
  double *own_scratch() const { return scratch + omp_get_thread_num() * scratch_size; }
  Strand strand_of(const Job &job, Index group, int diagonal) const;
  /// Calls `action(task, job, group)` on all threads.
  template <class Action>
  void for_each_group(const Action &action) const;
  /// Calls `action(value, point)` along a kept unknown's chain.
  template <class Action>
  void for_each_value(const Job &job, const Rack &rack, const Action &action) const;
  /// Between a group's lines in a rack, and cells so far apart for each position.
  void carry(bool inwards, const Job &job, Index group, const Rack &rack, double *cells,
             Index step) const;
  void carry_vector(bool inwards, const Job &job, Index group, std::span<const Rack> racks,
                    double *vector) const;
  void pack_group(const Job &job, Index group, int diagonal, const double *weights);
  std::uint64_t hash_group(const Job &job, Index group, int diagonal, const double *weights) const;
  void add_all_moments(const Job &job, Index group, const double *vector, double *sums) const;
  void add_direct_part(const Job &job, Interval columns, Number *entries) const;

  const Schedule &schedule;
  const Form &form;
  const Batch velocity;
  const bool leads; ///< It adds D and r for its team.
  const banded::CellForm values;
  const Index groups, first_place;
  std::array<std::vector<int>, 4> blocks; ///< The diagonals of each.
  std::vector<Job> jobs;
  std::vector<Task> tasks;
  Index store_size = 0, scratch_size = 0, sums_size = 0;
  banded::Buffer store_buffer, scratch_buffer, sums_buffer;
  double *store = nullptr, *scratch = nullptr;
  /// Upwind differences leave many strands zero for a whole group.
  std::vector<char> is_zero;
  std::map<int, std::vector<Number>> direct; ///< Each diagonal of D, cell after cell.
  std::uint64_t hash = 0;
};

} // namespace fusion::solve::chains
