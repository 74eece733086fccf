// Runs the kernels of a sweep on the points of one rank.
//
// A stage's *core* is what it can do before any halo is complete: all its points but for its insets
// from the rank's open sides. Its *rim* is the rest.
#pragma once

#include "fusion/sweep.h"
#include "sweep/partition.h"
#include "sweep/tiling.h"

#include <vector>

namespace fusion::sweep {

/// For each dimension, whether the low and the high side wait for a halo.
using OpenSides = std::array<std::array<bool, 2>, max_rank>;

class Stages {
public:
  Stages(const Context &context, int layout, Items<SweepDim> dims, Index bytes,
         const Tuning &tuning);

  void add(Items<StageDim> stage_dims, Index cost);
  std::size_t count() const { return stages.size(); }
  /// The position of an axis among the sweep's, or -1.
  int position_of(int axis) const;
  /// Whether another rank holds the slots on this side.
  bool has_neighbour(int dim, int side) const;

  /// Starts a run, which is then `run_cores` and `run_rim` for each stage in order.
  void prepare(Items<Launch> launches, const OpenSides &open);
  void run_cores() const;
  void run_rim(std::size_t number) const;

private:
  struct Stage {
    std::vector<StageDim> dims;
    Index cost;
    Box domain; ///< Its points on this rank, whatever its bounds.
    // For the current run.
    const Launch *launch = nullptr;
    Box region{}, core{};
    bool has_region = false, has_core = false;
  };

  void call(const Stage &stage, const Box &box, int thread) const;
  void run_piece(const Box &piece, int seam_dim, int thread) const;
  void run_seam(const Box &piece, int seam_dim, int thread) const;
  int threads_for(Index work) const;

  const Context &context;
  std::vector<SweepDim> dims;
  int rank;
  Index bytes;
  Tuning tuning;
  Box slots{};
  Sizes narrowest{};
  std::vector<Stage> stages;
  // For the current run.
  Box hull{}; ///< Of the cores.
  Index core_work = 0;
  bool stream = false;
};

} // namespace fusion::sweep
