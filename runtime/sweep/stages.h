// Runs the kernels of a sweep on the points of one rank.
//
// A stage's *core* is what it can do before any halo is complete: all its points but for its insets
// from the rank's open sides. Its *rim* is the rest.
#pragma once

#include "sweep/launch.h"
#include "sweep/partition.h"
#include "sweep/tiling.h"

#include <vector>

namespace fusion::sweep {

/// For each dimension, whether the low and the high side wait for a halo.
using OpenSides = std::array<std::array<bool, 2>, max_rank>;

class Stages {
public:
  struct Shape {
    std::vector<StageDim> dims;
    Index cost;
  };

  Stages(const Context &context, int layout, std::span<const SweepDim> dims, Index bytes,
         const Tuning &tuning);

  void add(Shape shape);
  std::size_t count() const { return stages.size(); }
  /// The position of an axis among the sweep's, or -1.
  int position_of(int axis) const;
  /// Whether another rank holds the slots on this side.
  bool has_neighbour(int dim, int side) const;

  /// Starts a run, which is then `run_cores` and `run_rim` for each stage in order. The stages of a
  /// `deep` one are those of several time steps.
  void prepare(std::span<const Call> calls, const OpenSides &open, bool deep);
  void run_cores() const;
  void run_rim(std::size_t number) const;

private:
  struct Stage {
    std::vector<StageDim> dims;
    Index cost;
    Box domain; ///< Its points on this rank, whatever its bounds.
    // For the current run.
    const Call *launch = nullptr;
    Box region{}, core{};
    bool has_region = false, has_core = false;
  };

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
  Tuning tuning;
  Box slots{};
  Sizes narrowest{}, lags{};
  std::vector<Stage> stages;
  // For the current run.
  Box hull{}; ///< Of the cores.
  Index core_work = 0;
  bool stream = false, is_deep = false;
};

} // namespace fusion::sweep
