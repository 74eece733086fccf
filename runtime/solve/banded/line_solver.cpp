#include "solve/banded/line_solver.h"

#include "run/run.h"

#include <atomic>
#include <bit>
#include <cmath>

namespace fusion::solve::banded {
namespace {

/// In reals. A tile stays in the second cache, beside what streams through it. If lines cut across
/// the rows of the arrays, it is larger, to take long parts of those.
constexpr Index tile_size = 8 << 10, crossed_tile_size = 32 << 10;
constexpr Index fewest_threaded_entries = 1 << 15;
/// With fewer lines than this, a vector is no quicker than one line after another.
constexpr Index fewest_in_group = 4;

Index rounded_up(Index count, Index step) { return (count + step - 1) / step; }

/// Keeps the threads' scratch aligned to whole vectors.
Index padded(Index size) { return rounded_up(size, group_lanes) * group_lanes; }

BandForm quick_form(const Arrangement &arrangement, int lanes, bool is_complex) {
  return {arrangement.rows(),  arrangement.lower, arrangement.upper, {lanes, is_complex}, false,
          widest_vector_bits()};
}

} // namespace

double largest_error(const System &system, double error) {
  return std::bit_cast<double>(system.ranks().most(std::bit_cast<Index>(error)));
}

void require_regular(Verdict verdict) {
  if (verdict == Verdict::singular)
    throw Failure{Failure::singular, "the matrix is singular"};
  if (verdict == Verdict::not_finite)
    throw Failure{Failure::not_finite, "a coefficient is not finite"};
}

void require_finite(double error) {
  if (std::isinf(error))
    throw Failure{Failure::not_finite, "the right side or the solution is not finite"};
}

LineSolver::LineSolver(const Coefficients &coefficients, const Batch &batch)
    : coefficients(coefficients), arrangement(coefficients.arrangement),
      form(quick_form(arrangement, 1, false)),
      values{1, arrangement.system.is_complex() || !arrangement.modal_axes.empty()},
      threads(
          batch.count() * form.group_size() < fewest_threaded_entries
              ? 1
              : static_cast<int>(std::min<Index>(arrangement.system.run.threads, batch.count()))),
      assemblers(threads, Assembler(coefficients)), factor_buffer(arrangement.system.run.memory),
      scratch_buffer(arrangement.system.run.memory) {
  const bool is_idle = batch.count() == 0 || form.rows == 0;
  for (int dim = 0; dim < batch.rank; ++dim)
    (coefficients.vary_along(batch.axes[dim]) ? matrices : sharing)
        .add(batch.axes[dim], batch.box[dim]);
  if (is_idle)
    for (Batch *own : {&matrices, &sharing})
      (*own = {}).add(-1, {0, 0});
  else
    choose_lanes();
}

/// Lanes are best as neighbours in memory.
void LineSolver::choose_lanes() {
  int innermost = -1;
  for (const OperatorDim &dim : arrangement.system.unknowns[0].dims)
    for (const Batch *batch : {&matrices, &sharing})
      if (const int own = batch->dim_along(dim.axis); own >= 0 && batch->box[own].size() > 1)
        innermost = dim.axis;
  const Unknown &first = arrangement.system.unknowns[0];
  Index stride = sizeof(double);
  for (int dim = first.dim_along(arrangement.line_axis) + 1; dim < first.rank(); ++dim)
    stride *= arrangement.system.axis(first.dims[dim].axis).size();
  lines_cross = arrangement.line_axis >= 0 && stride >= far_bytes;
  const Index own = matrices.count(), shared = sharing.count();
  lanes_share =
      shared >= fewest_in_group && (own < std::min<Index>(shared, group_lanes) ||
                                    (shared >= group_lanes && sharing.dim_along(innermost) >= 0));
  form.cell.lanes = !lanes_share && own >= fewest_in_group ? group_lanes : 1;
  values.lanes = lanes_share ? group_lanes : form.cell.lanes;
}

Index LineSolver::forecast_bytes(const Arrangement &arrangement, Index matrices, int threads) {
  const int lanes = matrices >= fewest_in_group ? group_lanes : 1;
  const BandForm form = quick_form(arrangement, lanes, arrangement.system.is_complex());
  const Index groups = rounded_up(matrices, lanes);
  const Index scratch = std::max(Assembler::scratch_size(arrangement, form), 2 * form.rows * lanes);
  return (groups * form.group_size() + std::min<Index>(threads, groups) * scratch) *
         Index{sizeof(double)};
}

Index LineSolver::groups_in_tile(Index count, int lanes, Index group_size, Index repeats) const {
  const Index groups = rounded_up(count, lanes),
              fitting = (lines_cross ? crossed_tile_size : tile_size) / group_size,
              most = std::clamp<Index>(fitting / 2 * 2, 1 + form.is_tridiagonal(),
                                       Bundle::most_lanes / lanes);
  Index tiles = rounded_up(groups, most);
  if (tiles * repeats < 8 * threads)
    tiles = rounded_up(tiles, threads) * threads;
  return rounded_up(groups, tiles);
}

void LineSolver::factor() {
  bool is_complex = arrangement.modal_axes.empty() && coefficients.are_complex(), pivots = false;
  for (;;) {
    const auto verdict = static_cast<Verdict>(
        arrangement.system.ranks().most(static_cast<Index>(factor_as(is_complex, pivots))));
    if (verdict == Verdict::needs_complex) {
      is_complex = true;
      pivots = false;
    } else if (verdict == Verdict::needs_pivots) {
      pivots = true;
    } else {
      is_delicate = verdict == Verdict::delicate;
      measures = true;
      return require_regular(verdict);
    }
  }
}

Verdict LineSolver::factor_as(bool is_complex, bool pivots) {
  form.cell.is_complex = is_complex;
  form.pivots = pivots;
  if (matrices.count() == 0)
    return Verdict::sound;
  const int lanes = form.cell.lanes;
  const Index groups = rounded_up(matrices.count(), lanes), size = form.group_size(),
              spare = Assembler::scratch_size(arrangement, form),
              each = groups_in_tile(matrices.count(), lanes, size + spare, 1),
              tiles = rounded_up(groups, each),
              room = padded(std::max(each * spare, form.is_tridiagonal() ? 0 : form.rows * lanes));
  const int team = static_cast<int>(std::min<Index>(threads, tiles));
  factors = factor_buffer.reals(groups * size);
  double *scratch = scratch_buffer.reals(team * room);
  std::atomic<Verdict> worst = Verdict::sound;
#pragma omp parallel for schedule(static) num_threads(team) if (team > 1)
  for (Index number = 0; number < tiles; ++number) {
    if (worst.load(std::memory_order_relaxed) >= Verdict::needs_pivots)
      continue;
    const int thread = omp_get_thread_num();
    const Bundle tile = {number * each * lanes, std::min(each, groups - number * each), lanes,
                         form.vector_bits};
    double *band = factors + number * each * size, *own = scratch + thread * room;
    const Verdict verdict = assemblers[thread].run(form, matrices, tile, band, own)
                                ? banded::factor(form, band, tile.groups, own)
                                : Verdict::needs_complex;
    for (Verdict seen = worst; seen < verdict && !worst.compare_exchange_weak(seen, verdict);)
      ;
  }
  return worst;
}

void LineSolver::carry(bool inwards, Arrays arrays, const Bundle &tile, Index other,
                       const Vectors &vectors) const {
  const Index block = arrangement.block_size, size = vectors.cell.size();
  Index offsets[Bundle::most_lanes], slot_offsets[largest_block];
  for (std::size_t unknown = 0; unknown < arrays.size(); ++unknown) {
    const Array &array = *arrays[unknown];
    const Member &member = arrangement.members[unknown];
    if (member.slots.empty())
      continue;
    Index base = 0;
    others().locate(array, other, 1, &base);
    across().locate(array, tile.first, tile.all_lanes(), offsets);
    member.points.locate(array, 0, std::ssize(member.slots), slot_offsets);
    const Index stride = stride_along(array, arrangement.line_axis);
    for (std::size_t i = 0; i < member.slots.size(); ++i)
      for (const Stretch &stretch : member.stretches) {
        const Cells cells = {vectors.start + (stretch.block * block + member.slots[i]) * size,
                             vectors.cell.is_complex, stretch.step * block * size,
                             form.rows * size};
        const Lines lines = {array.data<std::byte>() + base + slot_offsets[i] +
                                 stretch.first * stride,
                             array.element, stride, offsets};
        (inwards ? gather : scatter)(tile, cells, lines, stretch.count);
      }
  }
}

double LineSolver::solve_tile(Arrays results, Arrays right_sides, const Bundle &tile, Index other,
                              double *scratch) const {
  const Vectors vectors = {scratch, tile.groups, values};
  const Index size = tile.groups * form.rows * values.size();
  const double *own =
      factors + (lanes_share ? other : tile.first / form.cell.lanes) * form.group_size();
  if (arrangement.has_gaps())
    std::fill_n(scratch, size, 0.0);
  carry(true, right_sides, tile, other, vectors);
  if (measures)
    std::copy_n(scratch, size, scratch + size);
  const bool is_finite = substitute(form, own, vectors);
  carry(false, results, tile, other, vectors);
  if (!is_finite)
    return INFINITY;
  return measures ? residual(form, own, vectors, scratch + size) : 0;
}

double LineSolver::solve(Arrays results, Arrays right_sides) {
  if (matrices.count() == 0)
    return 0;
  const Index count = across().count(), repeats = others().count(),
              groups = rounded_up(count, values.lanes), size = form.rows * values.size(),
              each = groups_in_tile(count, values.lanes, size, repeats),
              tiles = rounded_up(groups, each), room = padded(2 * each * size);
  const int team = static_cast<int>(std::min<Index>(threads, tiles * repeats));
  double *scratch = scratch_buffer.reals(team * room);
  double error = 0;
#pragma omp parallel for schedule(static) num_threads(team) if (team > 1) reduction(max : error)
  for (Index item = 0; item < tiles * repeats; ++item) {
    // Items that share their factors follow each other.
    const Index number = lanes_share ? item % tiles : item / repeats,
                other = lanes_share ? item / tiles : item % repeats;
    const Bundle tile = {number * each * values.lanes, std::min(each, groups - number * each),
                         values.lanes, form.vector_bits};
    error = std::max(error, solve_tile(results, right_sides, tile, other,
                                       scratch + omp_get_thread_num() * room));
  }
  return error;
}

Outcome LineSolver::conclude(double error) {
  error = largest_error(arrangement.system, error);
  require_finite(error);
  Outcome outcome = {0, {}};
  if (std::exchange(measures, is_delicate))
    outcome.residual = error;
  return outcome;
}

} // namespace fusion::solve::banded
