// Runs the kernels of a sweep on the points of one rank.
//
// A stage's *core* is what it can do before any halo is complete: all its points but for its insets
// from the rank's open sides. Its *rim* is the rest.
#pragma once

#include "sweep/launch.h"
#include "sweep/team.h"
#include "sweep/tiling.h"

#include <vector>

namespace fusion::sweep {

/// For each dimension, whether the low and the high side wait for a halo.
using OpenSides = std::array<std::array<bool, 2>, max_rank>;

/// A fill of a halo, at its place among the stages.
struct HaloUse {
  Halo *halo;
  Array *array;
  std::vector<const Array *> givens;
  std::vector<Fill> fills;
  std::size_t stages_before;
  bool in_flight = false;
  bool has_row_filler = false; ///< In a backlog: the stage before it fills some of its rows.

  Givens values() const { return {givens.data(), givens.size()}; }
};

enum class Depth : std::uint8_t {
  one_step,
  steps,         ///< The stages are those of several time steps.
  steps_by_rows, ///< The same, but no tile or piece may cut a row.
};

class Stages {
public:
  struct Shape {
    std::vector<StageDim> dims;
    Work work;
    Timer *timer; ///< Or null.
  };

  Stages(const Context &context, int layout, std::span<const SweepDim> dims, Index bytes);

  void add(Shape shape);
  std::size_t count() const { return stages.size(); }
  /// The position of an axis among the sweep's, or -1.
  int position_of(int axis) const;
  /// Whether another rank holds the slots on this side.
  bool has_neighbour(int dim, int side) const;

  /// Starts a run, for which the calls must last.
  void prepare(std::span<const Call> calls, const OpenSides &open, Depth depth);
  /// A box that may be empty.
  Box core_of(std::size_t number) const {
    return stages[number].has_core ? stages[number].core : Box{};
  }

  /// Runs the cores, and then the rims in order, calling `complete` for each halo in its place. The
  /// timeline shows it all as `shown`. Gives the seconds that it took, but for those calls.
  template <class Complete>
  double run(const Timer &shown, std::span<HaloUse> halos, const Complete &complete) const {
    Team team = team_for(shown);
    run_cores(team);
    double seconds = 0;
    auto next = halos.begin();
    for (std::size_t stage = 0; stage <= count(); ++stage) {
      for (; next != halos.end() && next->stages_before == stage; ++next) {
        seconds += Context::now();
        complete(*next);
        seconds -= Context::now();
      }
      if (stage < count())
        run_rim(team, stage);
    }
    return seconds + team.seconds();
  }

private:
  struct Stage {
    std::vector<StageDim> dims;
    Work work;
    Timer *timer;
    Box domain; ///< Its points on this rank, whatever its bounds.
    // For the current run.
    const Call *launch = nullptr;
    Box region{}, core{};
    bool has_region = false, has_core = false;
  };

  Team team_for(const Timer &shown) const;
  Index work_in(const Box &box) const;
  void run_cores(Team &team) const;
  void run_rim(Team &team, std::size_t number) const;
  void call(const Stage &stage, const Box &box, int thread) const;
  template <class Part>
  void run_tiles(Box area, int thread, const Part &part_of) const;
  void run_piece(const Box &piece, int seam_dim, int thread) const;
  void run_seam(const Box &piece, int seam_dim, int thread) const;
  int threads_for(Index work) const;

  const Context &context;
  std::vector<SweepDim> dims;
  int rank;
  Index bytes;
  const Tuning &tuning;
  bool reduces = false;
  Box slots{};
  Sizes narrowest{}, lags{};
  std::vector<Stage> stages;
  // For the current run.
  Box hull{}; ///< Of the cores.
  Index core_work = 0;
  Depth depth = Depth::one_step;
  bool stream = false;
};

} // namespace fusion::sweep
