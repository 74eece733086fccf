#include "sweep/stages.h"

#include "fusion/simd.h"

#include <omp.h>

namespace fusion::sweep {

/// Makes a thread's streaming stores visible before whatever it does next.
static void fence() {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

/// Calls `work` with each piece's box and a thread's number. Threads keep their pieces from one
/// call to the next, and so stay with the memory that they touched first.
template <class Work>
static void share_out(const Partition &partition, const Work &work) {
#pragma omp for schedule(static) nowait
  for (Index number = 0; number < partition.pieces(); ++number)
    work(partition.piece(number), omp_get_thread_num());
  fence();
}

Stages::Stages(const Context &context, int layout, std::span<const SweepDim> dims, Index bytes,
               const Tuning &tuning)
    : context(context), dims(dims.begin(), dims.end()), rank(static_cast<int>(dims.size())),
      bytes(bytes), tuning(tuning) {
  for (int dim = 0; dim < rank; ++dim)
    slots[dim] = context.slots(layout, this->dims[dim].axis);
}

void Stages::add(Shape shape) {
  Stage stage{.dims = std::move(shape.dims), .cost = shape.cost, .domain = {}};
  for (int dim = 0; dim < rank; ++dim) {
    StageDim &own = stage.dims[dim];
    // A rank with no slots has no margins either.
    if (volume(rank, slots) > 0)
      stage.domain[dim] = {slots[dim].begin - own.low, slots[dim].end + own.high};
    if (own.clip)
      stage.domain[dim] =
          intersect(stage.domain[dim], {0, context.count(dims[dim].axis, own.points)});
    narrowest[dim] = std::max(narrowest[dim], 2 * (own.low_inset + own.high_inset));
  }
  // Lagging by whole cache lines keeps every stage's tiles aligned.
  if (tuning.forced_points == 0)
    stage.dims.back().lag *= simd::line;
  for (int dim = 0; dim < rank; ++dim)
    lags[dim] = std::max(lags[dim], stage.dims[dim].lag);
  stages.push_back(std::move(stage));
}

int Stages::position_of(int axis) const {
  const auto found = std::ranges::find(dims, axis, &SweepDim::axis);
  return found == dims.end() ? -1 : static_cast<int>(found - dims.begin());
}

bool Stages::has_neighbour(int dim, int side) const {
  return side == 0 ? slots[dim].begin > 0
                   : slots[dim].end < context.slots(replicated, dims[dim].axis).end;
}

void Stages::prepare(std::span<const Call> calls, const OpenSides &open, bool deep) {
  is_deep = deep;
  core_work = 0;
  std::ranges::fill(hull.dims, Interval{unbounded, -unbounded});
  const Call *launch = calls.data();
  for (Stage &stage : stages) {
    stage.launch = launch++;
    stage.region = stage.domain;
    stage.has_region = keep_to_bounds(*stage.launch, stage.region, rank);
    for (int dim = 0; dim < rank; ++dim)
      stage.core[dim] = {open[dim][0] ? slots[dim].begin + stage.dims[dim].low_inset : -unbounded,
                         open[dim][1] ? slots[dim].end - stage.dims[dim].high_inset : unbounded};
    stage.has_core = narrow(stage.core, stage.region, rank);
    if (!stage.has_core)
      continue;
    core_work += volume(rank, stage.core) * stage.cost;
    for (int dim = 0; dim < rank; ++dim)
      hull[dim] = {std::min(hull[dim].begin, stage.core[dim].begin),
                   std::max(hull[dim].end, stage.core[dim].end)};
  }
  stream = !deep && core_work > 0 && volume(rank, hull) * bytes > tuning.cache_bytes;
}

void Stages::call(const Stage &stage, const Box &box, int thread) const {
  Tile tile; // NOLINT(cppcoreguidelines-pro-type-member-init): only `rank` dimensions are used.
  std::copy_n(box.dims, rank, tile.box.dims);
  tile.thread = thread;
  tile.stream = stream;
  call_outside_holes(*stage.launch, tile, rank);
}

int Stages::threads_for(Index work) const {
  return work < tuning.thread_work ? 1 : omp_get_max_threads();
}

/// Runs the part of each stage's core that `part_of` gives along each dimension.
template <class Part>
void Stages::run_tiles(Box area, int thread, const Part &part_of) const {
  const Tiling tiling = is_deep ? Tiling(area, rank, bytes, lags, tuning)
                                : Tiling(area, rank, bytes, stages.size() > 1, tuning);
  // The last tiles take what lags behind, which here would be too much for the cache.
  for (int dim = 0; dim < rank && is_deep; ++dim)
    area[dim].end += lags[dim];
  Box box{};
  const auto run_tile = [&](const Box &tile) {
    for (const Stage &stage : stages) {
      bool some = stage.has_core;
      for (int dim = 0; dim < rank && some; ++dim) {
        const StageDim &own = stage.dims[dim];
        box[dim] = intersect(intersect(part_of(dim, own), stage.core[dim]),
                             {tile[dim].begin - own.lag, tile[dim].end - own.lag});
        some = !box[dim].empty();
      }
      if (some)
        call(stage, box, thread);
    }
  };
  for_each_cell(area, everywhere(), tiling.block, rank, [&](const Box &block) {
    Box inside = area;
    narrow(inside, block, rank);
    for_each_cell(inside, block, tiling.tile, rank, run_tile);
  });
}

void Stages::run_piece(const Box &piece, int seam_dim, int thread) const {
  Box area = hull;
  narrow(area, piece, rank);
  run_tiles(area, thread, [&](int dim, const StageDim &own) {
    const Interval part = piece[dim];
    return dim == seam_dim ? Interval{part.begin + own.low_inset, part.end - own.high_inset} : part;
  });
}

/// Runs the seam at a piece's low side, if that is a cut.
void Stages::run_seam(const Box &piece, int seam_dim, int thread) const {
  const Index cut = piece[seam_dim].begin, reach = narrowest[seam_dim] / 4;
  Box area = hull;
  if (!narrow(area, with(piece, seam_dim, {cut - reach - 1, cut + reach + 1}), rank))
    return;
  run_tiles(area, thread, [&](int dim, const StageDim &own) {
    return dim == seam_dim ? Interval{cut - own.high_inset, cut + own.low_inset} : piece[dim];
  });
}

void Stages::run_cores() const {
  if (core_work == 0)
    return;
  const Partition partition(hull, dims, narrowest, threads_for(core_work));
  if (partition.pieces() == 1) {
    run_piece(everywhere(), -1, 0);
    return fence();
  }
  const int seam_dim = partition.seam_dim();
#pragma omp parallel
  {
    share_out(partition, [&](const Box &piece, int thread) { run_piece(piece, seam_dim, thread); });
    if (seam_dim >= 0) {
#pragma omp barrier
      share_out(partition,
                [&](const Box &piece, int thread) { run_seam(piece, seam_dim, thread); });
    }
  }
}

void Stages::run_rim(std::size_t number) const {
  const Stage &stage = stages[number];
  if (!stage.has_region)
    return;
  for_each_outside(stage.region, stage.core, rank, [&](const Box &part) {
    // The points of one stage do not depend on each other.
    const Partition partition(part, dims, Sizes{}, threads_for(volume(rank, part) * stage.cost));
    if (partition.pieces() == 1) {
      call(stage, part, 0);
      return fence();
    }
#pragma omp parallel
    share_out(partition, [&](Box piece, int thread) {
      narrow(piece, part, rank);
      call(stage, piece, thread);
    });
  });
}

} // namespace fusion::sweep
