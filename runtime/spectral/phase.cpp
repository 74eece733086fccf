#include "spectral/phase.h"

#include "sweep/tiling.h"

namespace fusion::spectral {
namespace {

constexpr Index fewest_threaded_points = 1 << 14;
/// A tile of lines stays in the first cache. If the kernel's rows cut across the lines, the tile is
/// larger, to make them long.
constexpr Index tile_bytes = 16 << 10, crossed_tile_bytes = 128 << 10;
constexpr Index unit_bytes = 128 << 10;
/// Threads share one buffer rather than each have a larger one than this, for a few units.
constexpr Index most_private_bytes = 4 << 20;
/// The least that is worth reading or writing in a run: a cache line.
constexpr Index least_reals = 8, least_complex = 4;

} // namespace

Tuning Tuning::current(int threads) { return {threads, sweep::forced_tile_points() > 0}; }

LineShape shape_of(const Problem &problem, const Route &route, int pass) {
  return {problem.dims[route.order[pass]].points(), pass == 0 ? problem.space : Element::complex};
}

DimOrder order_of(const Problem &problem, const Route &route, int pass) {
  // Neighbouring lines then write neighbouring points of the next pass's lines.
  const int dim = route.order[pass];
  return order_ending(problem.rank(),
                      {pass + 1 < std::ssize(route.order) ? route.order[pass + 1] : dim, dim});
}

void Phase::Crew::meet() const {
  if (size > 1) {
#pragma omp barrier
  }
}

Phase::Phase(const Problem &problem, const Route &route, const Stage &stage, const Box &largest,
             const Tuning &tuning, Arena &arena)
    : problem(&problem), route(&route), first_pass(stage.first) {
  Box space = largest;
  for (int pass = stage.first; pass < stage.last; ++pass) {
    const int dim = route.order[pass];
    space[dim] = {0, problem.dims[dim].points()};
    levels.push_back({dim, space[dim], {}, {}, false, {}});
    scratch_bytes = std::max(scratch_bytes, Pass::scratch_bytes(shape_of(problem, route, pass),
                                                                std::ssize(route.kept[dim])));
  }
  const Index points = volume(problem.rank(), space);
  threads = tuning.tiny || points >= fewest_threaded_points ? tuning.threads : 1;
  if (levels.empty() || volume(problem.rank(), largest) == 0)
    return;
  scratch_bytes = pitch_of(scratch_bytes, Element::boolean);
  scratch_start = arena.take(scratch_bytes * threads);
  block_units(largest, tuning, arena);
}

void Phase::block_units(const Box &largest, const Tuning &tuning, Arena &arena) {
  const int rank = problem->rank();
  Box box = largest;
  bool alone = false;
  for (int number = static_cast<int>(levels.size()) - 1; number > 0; --number) {
    Level &level = levels[number];
    const DimOrder order = order_of(*problem, *route, first_pass + number);
    Sizes least{};
    least[order[rank - 2]] = first_pass + number + 1 < std::ssize(route->order) ? least_complex : 1;
    least[rank - 1] = least_reals;
    for (const Level &earlier : std::span(levels).first(number + 1))
      least[earlier.dim] = sweep::unbounded;
    level.unit = fit(rank, level.in_space(box), least, order_ending(rank, {}),
                     tuning.tiny ? 1 : unit_bytes / Index{sizeof(Complex)});
    const Cells units(rank, box, level.unit);
    box = level.in_space(units[0]);
    const Index turns = (units.count() + threads - 1) / threads;
    const bool balanced = 5 * units.count() >= 4 * turns * threads,
               small = volume(rank, box) * Index{sizeof(Complex)} <= most_private_bytes;
    level.alone = alone = alone || (balanced && (small || turns >= 8));
    level.buffer = Frame(arena, Element::complex, order, box, alone ? threads : 1);
  }
  block_tiles(largest, tuning, arena);
}

void Phase::block_tiles(const Box &largest, const Tuning &tuning, Arena &arena) {
  const int rank = problem->rank(), top = static_cast<int>(levels.size()) - 1;
  Box box = largest;
  for (int number = top; number >= 0; --number) {
    Level &level = levels[number];
    const int pass = first_pass + number;
    if (number > 0)
      box = Cells(rank, box, level.unit)[0];
    const LineShape shape = shape_of(*problem, *route, pass);
    const DimOrder order = order_of(*problem, *route, pass), natural = order_ending(rank, {});
    const bool meets_space = pass == 0,
               meets_modes = pass + 1 == std::ssize(route->order) && !problem->is_filter(),
               crossed = (meets_space || meets_modes) && level.dim != rank - 1;
    Sizes least{};
    least[order[std::max(rank - 2, 0)]] = shape.lanes;
    if (crossed)
      least[rank - 1] = std::max<Index>(least[rank - 1], shape.lanes > 1 ? least_reals : 1);
    least[level.dim] = sweep::unbounded;
    const Index points = (crossed ? crossed_tile_bytes : tile_bytes) / bytes_of(shape.element);
    level.tile = fit(rank, level.in_space(box), least, crossed ? natural : order,
                     tuning.tiny ? 1 : std::max(points, shape.lanes * shape.points));
    const Box tile = Cells(rank, box, level.tile)[0];
    if (meets_space)
      space_slab =
          Frame(arena, shape.element, crossed ? natural : order, level.in_space(tile), threads);
    if (meets_modes)
      mode_slab = Frame(arena, Element::complex, natural, tile, threads);
    box = level.in_space(box);
  }
}

void Phase::run(const Job &job, const Box &box) const {
  if (volume(problem->rank(), box) == 0)
    return;
#pragma omp parallel num_threads(threads) if (threads > 1)
  {
    const Crew crew{omp_get_thread_num(), omp_get_num_threads()};
    if (levels.empty())
      run_kernel(job, box, crew);
    else
      run_units(job, static_cast<int>(levels.size()) - 1, box, crew);
  }
}

/// With no pass to make, the kernel works on the memory of a hop.
void Phase::run_kernel(const Job &job, const Box &box, Crew crew) const {
  const int rank = problem->rank();
  int dim = 0;
  for (int other = 1; other < rank && box[dim].size() < 4 * crew.size; ++other)
    dim = box[other].size() > box[dim].size() ? other : dim;
  const Box own = with(box, dim, part_of(box[dim], crew.size, crew.member));
  if (job.from.kernel != nullptr)
    job.from.kernel->fill(own, *job.to.view, first_pass == 0 ? problem->space : Element::complex);
  else
    job.to.kernel->call(own, *job.from.view);
}

/// Makes the passes up to `level`, on a box of that one's mode side.
// NOLINTNEXTLINE(misc-no-recursion): once for each pass.
void Phase::run_units(const Job &job, int level, const Box &box, Crew crew) const {
  if (level == 0)
    return run_tiles(job, level, box, crew);
  const Level &own = levels[level];
  const Cells units(problem->rank(), box, own.unit);
  const Interval mine = own.alone ? crew.share(units.count()) : Interval{0, units.count()};
  const Crew inner = own.alone ? Crew{0, 1} : crew;
  for (Index number = mine.begin; number < mine.end; ++number) {
    Box unit = units[number];
    if (job.way == Way::both)
      job.multiplier->narrow(unit, std::span(route->order).subspan(first_pass, level));
    const Box lines = own.in_space(unit);
    const View buffer = own.buffer.view(job.memory, omp_get_thread_num(), lines);
    const End middle{nullptr, &buffer};
    const auto part = [&](Way way, End from, End to) {
      return Job{way, from, to, job.passes, job.multiplier, job.memory};
    };
    if (job.way != Way::inverse && volume(problem->rank(), unit) > 0) {
      run_units(part(Way::forward, job.from, middle), level - 1, lines, inner);
      inner.meet();
    }
    run_tiles(part(job.way, job.way == Way::inverse ? job.from : middle,
                   job.way == Way::forward ? job.to : middle),
              level, unit, inner);
    inner.meet();
    if (job.way != Way::forward) {
      run_units(part(Way::inverse, middle, job.to), level - 1, lines, inner);
      inner.meet();
    }
  }
}

/// Makes the pass of one level.
void Phase::run_tiles(const Job &job, int level, const Box &box, Crew crew) const {
  const Level &own = levels[level];
  const int thread = omp_get_thread_num();
  const Cells tiles(problem->rank(), box, own.tile);
  const Interval mine = crew.share(tiles.count());
  const bool from_modes = job.way == Way::inverse, to_modes = job.way == Way::forward;
  Box next = tiles[mine.begin];
  for (Index number = mine.begin; number < mine.end; ++number) {
    const Box tile = next, lines = own.in_space(tile);
    const auto view_of = [&](End end, bool modes) {
      if (end.kernel == nullptr)
        return *end.view;
      return modes ? mode_slab.view(job.memory, thread, tile)
                   : space_slab.view(job.memory, thread, lines);
    };
    const View from = view_of(job.from, from_modes), to = view_of(job.to, to_modes);
    if (job.from.kernel != nullptr)
      job.from.kernel->fill(from_modes ? tile : lines, from,
                            from_modes ? Element::complex : problem->space);
    const Pass &pass = job.passes[first_pass + level];
    Lookahead ahead;
    const auto expect = [&](End end, bool modes) {
      if (end.kernel != nullptr)
        for (const Array *array : end.kernel->launch.streams)
          ahead.add(*array, modes ? next : own.in_space(next));
    };
    if (number + 1 < mine.end) {
      next = tiles[number + 1];
      expect(job.to, to_modes);
      expect(job.from, from_modes);
      ahead.pace(volume(problem->rank(), tile) / pass.lanes());
    }
    pass.run(job.way, tile, from, to, job.multiplier,
             job.memory + scratch_start + thread * scratch_bytes, ahead);
    if (job.to.kernel != nullptr)
      job.to.kernel->call(to_modes ? tile : lines, to);
  }
}

} // namespace fusion::spectral
