// The passes of one stage on one rank, blocked for the caches and shared among threads.
//
// Each pass but the first works on *units*: boxes that are whole along its own dimension and along
// those of the passes before it. The earlier passes fill a small buffer with one unit, and the pass
// empties it. So a plane goes through all its passes while it is in cache.
#pragma once

#include "spectral/pass.h"
#include "spectral/slab.h"

namespace fusion::spectral {

/// What a transform's blocking depends on besides its shape.
struct Tuning {
  int threads;
  bool tiny; ///< For tests: the smallest tiles and chunks, and threads for everything.

  /// `FUSION_SWEEP_TILE` sets `tiny`.
  static Tuning current(int threads);
};

/// The lines of a pass, and the order of dimensions in which it takes them.
LineShape shape_of(const Problem &problem, const Route &route, int pass);
DimOrder order_of(const Problem &problem, const Route &route, int pass);

/// Where a phase's data comes from or goes: a kernel, or else memory.
struct End {
  const SlabKernel *kernel;
  const View *view;
};

class Phase {
public:
  /// `largest` is the largest box that it will be given. Making a phase needs no MPI or memory.
  Phase(const Problem &problem, const Route &route, const Stage &stage, const Box &largest,
        const Tuning &tuning, Arena &arena);

  struct Job {
    Way way;
    End from, to;
    std::span<const Pass> passes; ///< All those of the route.
    const Multiplier *multiplier;
    std::byte *memory; ///< The arena's.
  };

  /// `box` is on the stage's mode side.
  void run(const Job &job, const Box &box) const;

private:
  /// The threads that share a box: all of them, or one alone.
  struct Crew {
    int member, size;

    Interval share(Index count) const { return part_of({0, count}, size, member); }
    void meet() const;
  };

  /// How one pass is blocked.
  struct Level {
    int dim;
    Interval points;
    Sizes tile, unit;
    bool alone; ///< Each thread has units of its own.
    Frame buffer;

    Box in_space(const Box &box) const { return with(box, dim, points); }
  };

  void block_units(const Box &largest, const Tuning &tuning, Arena &arena);
  void block_tiles(const Box &largest, const Tuning &tuning, Arena &arena);
  void run_units(const Job &job, int level, const Box &box, Crew crew) const;
  void run_tiles(const Job &job, int level, const Box &box, Crew crew) const;
  void run_kernel(const Job &job, const Box &box, Crew crew) const;

  const Problem *problem;
  const Route *route;
  int first_pass, threads;
  std::vector<Level> levels;
  Frame space_slab, mode_slab;
  Index scratch_start = 0, scratch_bytes = 0;
};

} // namespace fusion::spectral
