#include "sweep/backlog.h"

#include "comm/collectives.h"
#include "core/placement.h"
#include "run/run.h"

namespace fusion::sweep {
namespace {

/// A piece is so many lags long. With a lag shorter than the next number, little would be saved.
constexpr Index lags_a_piece = 10, shortest_useful_lag = 3;
/// A rim at the ends of rows has a cache miss for every few points, which shorter rows cannot
/// repay.
constexpr Index shortest_open_row = 768;
/// The additions of a thread in about two seconds. A signal must wait for the backlog.
constexpr double most_work = 1e10;
constexpr int most_shallow_runs = 3;

} // namespace

Backlog::Backlog(Context &context)
    : context(context), tuning(context.internals().tuning),
      shown(context.internals().timers.find("several steps", "tiles", {})) {}

void Backlog::open(int new_layout, Items<int> axes, Index new_bytes,
                   Items<const Array *> new_feeders) {
  Run &run = context.internals();
  dims.clear();
  if (run.understudy || tuning.time_depth == 1)
    return;
  layout = new_layout;
  bytes = new_bytes;
  feeders = new_feeders;
  shallow_runs = 0;
  const Index threads = run.ranks().most(Index{run.threads});
  // A thread with less data than this finds most of it in the last cache anyway.
  const Index fewest_bytes = run.ranks().most(2 * tuning.last_bytes);
  points = 1 / static_cast<double>(threads);
  for (const int axis : axes) {
    const std::size_t dim = dims.size();
    dims.push_back({axis, true, false});
    parts[dim] = run.domain.grid(layout).along(axis).parts;
    const Index size = run.domain.fewest_slots(layout, axis);
    points *= static_cast<double>(size);
    longest_lags[dim] = std::min(size / (dim == 0 ? threads : 1) / lags_a_piece, tuning.time_depth);
    if (dim + 1 < axes.size())
      continue;
    const bool is_short = size < shortest_open_row;
    if (is_short)
      longest_lags[dim] = 0;
    has_whole_rows =
        parts[dim] == 1 && run.ranks().most((is_short && tuning.forced_points == 0) ||
                                            Tiling::keeps_rows_whole(size, bytes, tuning));
  }
  if (tuning.forced_points > 0)
    longest_lags.fill(3 * tuning.forced_points);
  else if (points * static_cast<double>(bytes) < static_cast<double>(fewest_bytes) ||
           longest_lags[0] < shortest_useful_lag)
    dims.clear();
}

Backlog::Pending &Backlog::pending() {
  if (!held)
    held.emplace(
        Pending{Stages(context, layout, dims, bytes), Precedence(static_cast<int>(dims.size()))});
  return *held;
}

template <class T>
T *Backlog::keep(const T *items, std::size_t count) {
  T *copies = std::pmr::polymorphic_allocator<T>(&memory).allocate(count);
  std::uninitialized_copy_n(items, count, copies);
  return copies;
}

Kernel Backlog::keep(const Kernel &kernel) {
  return kernel.copied_to(memory.allocate(kernel.bytes()));
}

void Backlog::house(Array &array) {
  // As round any array, a vector may hang over either end.
  constexpr Index slack = 128;
  auto *start = static_cast<std::byte *>(
      memory.allocate(span_of(array) * bytes_of(array.element) + 2 * slack));
  array.origin = start;
  array.origin = start + slack - (View(array).at(array.rank, array.window) - start);
}

const Array &Backlog::steady(const Array &array) {
  if (!is_open() || std::ranges::find(feeders, &array) == feeders.end())
    return array; // NOLINT(bugprone-return-const-ref-from-parameter): arrays last for the run.
  Array &snapshot = *keep(&array);
  house(snapshot);
  copy(array.element, array.rank, array.window, View(snapshot), View(array));
  return snapshot;
}

void Backlog::add_stage(const Stages::Shape &shape, std::span<const Access> accesses,
                        const Call &call) {
  Pending &now = pending();
  Stages::Shape skewed = shape;
  now.precedence.add_stage(accesses, skewed.dims);
  now.stages.add(std::move(skewed));
  const std::span<const Index> bounds(keep(call.bounds.data(), call.bounds.size()),
                                      call.bounds.size());
  now.entries.push_back({{keep(call.kernel), bounds}, shape.work.cost, shape.timer});
  now.cost += shape.work.cost;
}

void Backlog::add_halo(const HaloUse &use) {
  Pending &now = pending();
  HaloUse &own = now.halos.emplace_back(use);
  own.array = keep(use.array);
  for (const Array *&given : own.givens)
    given = keep(&steady(*given));
  for (int position = 0; position < use.array->rank; ++position) {
    if (use.fills[position] == Fill::none)
      continue;
    const int dim = now.stages.position_of(use.array->dims[position].axis);
    const bool has_rules = use.fills[position] == Fill::all_sides;
    now.precedence.add_fill(*use.array, dim);
    // A rule's value may be a stage's result, and the next step must not replace it too soon.
    for (const Array *given : use.givens)
      now.precedence.add_fill(*given, dim);
    now.is_open_anywhere[dim] |= has_rules || parts[dim] > 1;
    for (int side = 0; side < 2; ++side)
      now.open[dim][side] |= has_rules || now.stages.has_neighbour(dim, side);
  }
  const int along_rows = dim_along(*use.array, dims.back().axis);
  if (along_rows >= 0 && use.fills[along_rows] == Fill::all_sides) {
    own.has_row_filler = can_fill_by_rows(use);
    (own.has_row_filler ? now.fills_rows : now.cannot_fill_rows) = true;
    if (own.has_row_filler)
      add_row_filler(own);
  }
  own.stages_before = now.entries.size();
}

bool Backlog::can_fill_by_rows(const HaloUse &use) const {
  const std::span own(use.array->dims, use.array->rank);
  return has_whole_rows && std::ranges::equal(own, dims, {}, &Dim::axis, &SweepDim::axis) &&
         2 * std::max(own.back().low_margin, own.back().high_margin) + 2 <
             context.count(own.back().axis, own.back().points);
}

void Backlog::add_row_filler(const HaloUse &use) {
  Stages::Shape shape = {{}, {}, nullptr};
  for (const Dim &along : std::span(use.array->dims, use.array->rank))
    shape.dims.push_back({along.points, 0, 0, true, 0, 0, 0});
  std::vector<Access> accesses = {{use.array, false, {}, {}}, {use.array, true, {}, {}}};
  for (const Array *given : use.givens)
    accesses.push_back({given, false, {}, {}});
  const Givens givens(keep(use.givens.data(), use.givens.size()), use.givens.size());
  const auto fill = [this, halo = use.halo, array = use.array, givens](const Tile &tile) {
    if (held->goes_by_rows())
      halo->fill_rows(*array, givens, tile.box);
  };
  add_stage(shape, accesses, {fill, {}});
}

/// A stage copies the plane as the tiles pass it, and the slice is later taken from that copy.
void Backlog::add_slice(Array &target, const Array &source, Items<int> axes, Items<Index> indices,
                        Site site) {
  const int rank = source.rank;
  Array &plane = *keep(&source);
  for (const int axis : axes)
    plane.window[dim_along(source, axis)] = {0, 1};
  choose_strides(plane);
  house(plane);
  for (const int axis : axes)
    plane.strides[dim_along(source, axis)] = 0;

  Stages::Shape shape = {{}, {1, 0, 0, false}, nullptr};
  std::vector<Index> bounds;
  std::array<int, max_rank> positions{};
  for (int dim = 0; dim < rank; ++dim) {
    const Dim &along = source.dims[positions[dim] = dim_along(source, dims[dim].axis)];
    shape.dims.push_back({along.points, along.low_margin, along.high_margin, false, 0, 0, 0});
    const auto *picked = std::ranges::find(axes, along.axis);
    const bool is_whole = picked == axes.end();
    bounds.push_back(is_whole ? -unbounded : indices.begin()[picked - axes.begin()]);
    bounds.push_back(is_whole ? unbounded : bounds.back() + 1);
  }
  const auto copy_out = [from = View(source), &plane, positions](const Tile &tile) {
    Box box{};
    for (int dim = 0; dim < plane.rank; ++dim)
      box[positions[dim]] = tile.box[dim];
    copy(plane.element, plane.rank, box, View(plane), from);
  };
  const Access access = {&source, false, {}, {}};
  add_stage(shape, {&access, 1}, {copy_out, bounds});

  const std::span<const int> kept_axes(keep(axes.begin(), axes.size()), axes.size());
  const std::span<const Index> kept_indices(keep(indices.begin(), indices.size()), indices.size());
  add_follower(
      [&run = context.internals(), &target, &plane, kept_axes, kept_indices, site](const Tile &) {
        const Stopwatch stopwatch(run.timers.find(plane.name, "slice", site));
        slice(run.domain, run.lanes, target, plane, kept_axes, kept_indices);
      });
}

void Backlog::add_follower(const Kernel &work) { pending().followers.push_back(keep(work)); }

bool Backlog::is_too_wide() const {
  for (std::size_t dim = 0; dim < dims.size() - held->goes_by_rows(); ++dim)
    if (const Index lag = held->precedence.longest_lag(static_cast<int>(dim));
        lag > 0 &&
        lag >= (dim == 0 || held->is_open_anywhere[dim] ? longest_lags[dim] : tuning.time_depth))
      return true;
  return false;
}

void Backlog::end_step() {
  if (held && (++held->steps >= tuning.time_depth || is_too_wide() ||
               points * static_cast<double>(held->cost) >= most_work))
    run();
}

/// Tiles mix the stages too finely to time each, so they share the time by their costs.
void Backlog::charge(double seconds) const {
  for (const Entry &entry : held->entries)
    if (entry.timer)
      entry.timer->seconds +=
          seconds * static_cast<double>(entry.cost) / static_cast<double>(held->cost);
}

void Backlog::run() {
  if (!held)
    return;
  Stages &stages = held->stages;
  std::vector<Call> calls;
  for (const Entry &entry : held->entries)
    calls.push_back(entry.call);
  const bool by_rows = held->goes_by_rows();
  if (by_rows)
    held->open[dims.size() - 1] = {};
  stages.prepare(calls, held->open, by_rows ? Depth::steps_by_rows : Depth::steps);
  charge(stages.run(shown, held->halos, [&](const HaloUse &use) {
    if (by_rows && use.has_row_filler)
      use.halo->fill_around(*use.array, use.values(), stages.core_of(use.stages_before - 1));
    else
      use.halo->fill(*use.array, use.values());
  }));
  for (const Kernel &follower : held->followers)
    follower({});

  if (stages.count() > 0)
    shallow_runs = held->steps <= 1 ? shallow_runs + 1 : 0;
  held.reset();
  memory.release();
  // Single steps are quicker as they are, with their halos overlapped.
  if (shallow_runs >= most_shallow_runs && tuning.forced_points == 0)
    dims.clear();
}

} // namespace fusion::sweep
