#include "sweep/stages.h"

#include "run/run.h"

namespace fusion::sweep {

/// Where work is uneven, there are so many pieces for each thread.
constexpr int pieces_a_thread = 4;

Stages::Stages(const Context &context, int layout, std::span<const SweepDim> dims, Index bytes)
    : context(context), dims(dims.begin(), dims.end()), rank(static_cast<int>(dims.size())),
      bytes(bytes), tuning(context.internals().tuning) {
  for (int dim = 0; dim < rank; ++dim)
    slots[dim] = context.slots(layout, this->dims[dim].axis);
}

void Stages::add(Shape shape) {
  Stage stage{
      .dims = std::move(shape.dims), .work = shape.work, .timer = shape.timer, .domain = {}};
  reduces |= stage.work.reduces;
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
    stage.dims.back().lag *= tuning.line;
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

void Stages::prepare(std::span<const Call> calls, const OpenSides &open, Depth new_depth) {
  depth = new_depth;
  if (depth == Depth::steps_by_rows)
    dims.back().serial = true;
  core_work = 0;
  std::ranges::fill(hull.dims, Interval{unbounded, -unbounded});
  const Call *launch = calls.data();
  for (Stage &stage : stages) {
    stage.launch = launch++;
    stage.region = stage.domain;
    stage.has_region = keep_to_bounds(*stage.launch, stage.region, rank);
    if (stage.has_region && stage.timer) {
      const Index points = points_outside_holes(*stage.launch, stage.region, rank);
      stage.timer->bytes += static_cast<double>(points * stage.work.bytes);
      stage.timer->flops += static_cast<double>(points * stage.work.flops);
    }
    for (int dim = 0; dim < rank; ++dim)
      stage.core[dim] = {open[dim][0] ? slots[dim].begin + stage.dims[dim].low_inset : -unbounded,
                         open[dim][1] ? slots[dim].end - stage.dims[dim].high_inset : unbounded};
    stage.has_core = narrow(stage.core, stage.region, rank);
    if (!stage.has_core)
      continue;
    core_work += volume(rank, stage.core) * std::max<Index>(stage.work.cost, 1);
    for (int dim = 0; dim < rank; ++dim)
      hull[dim] = {std::min(hull[dim].begin, stage.core[dim].begin),
                   std::max(hull[dim].end, stage.core[dim].end)};
  }
  stream =
      depth == Depth::one_step && core_work > 0 && volume(rank, hull) * bytes > tuning.cache_bytes;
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
  const bool is_deep = depth != Depth::one_step;
  Tiling tiling = is_deep ? Tiling(area, rank, bytes, lags, tuning)
                          : Tiling(area, rank, bytes, stages.size() > 1, tuning);
  if (depth == Depth::steps_by_rows)
    tiling.join_rows(rank);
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

/// Results that underflow are flushed to zero where they could recur in every step: while stepping,
/// and in single precision in the set-up too, which leaves coefficients with long tails. The sums
/// of a reproducible program need them all.
Team Stages::team_for(const Timer &shown) const {
  Run &run = context.internals();
  return {run.timers, shown, run.threads,
          (run.is_stepping() || run.program.single) && !(reduces && run.program.reproducible)};
}

/// That of the cores.
Index Stages::work_in(const Box &box) const {
  Index work = 0;
  for (const Stage &stage : stages)
    if (Box part = stage.core; stage.has_core && narrow(part, box, rank))
      work += points_outside_holes(*stage.launch, part, rank) * stage.work.cost;
  return work;
}

void Stages::run_cores(Team &team) const {
  if (core_work == 0)
    return;
  const int threads = threads_for(core_work);
  Partition partition(hull, dims, narrowest, threads);
  Dealing dealing = Dealing::in_runs;
  // Bounds and holes may leave most of the work at one end, and its cost is only an estimate.
  if (const Partition::WorkIn work = [this](const Box &box) { return work_in(box); };
      threads > 1 && core_work >= tuning.thread_work * threads * pieces_a_thread &&
      partition.is_uneven(work, threads)) {
    partition = Partition(hull, dims, narrowest, threads * pieces_a_thread);
    partition.even_out(work);
    dealing = reduces ? Dealing::in_turn : Dealing::on_demand;
  }
  const int seam_dim = partition.seam_dim();
  team.share(
      partition, dealing, [&](const Box &piece, int thread) { run_piece(piece, seam_dim, thread); },
      [&](const Box &piece, int thread) { run_seam(piece, seam_dim, thread); });
}

void Stages::run_rim(Team &team, std::size_t number) const {
  const Stage &stage = stages[number];
  // What has no cost only fills rows, and its halo has filled the rest.
  if (!stage.has_region || stage.work.cost == 0)
    return;
  for_each_outside(stage.region, stage.core, rank, [&](const Box &part) {
    const auto run_part = [&](Box piece, int thread) {
      narrow(piece, part, rank);
      call(stage, piece, thread);
    };
    // The points of one stage do not depend on each other, so there are no seams.
    const int threads = threads_for(volume(rank, part) * stage.work.cost);
    team.share(Partition(part, dims, Sizes{}, threads), Dealing::in_runs, run_part, run_part);
  });
}

} // namespace fusion::sweep
