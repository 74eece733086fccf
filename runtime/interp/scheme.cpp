#include "interp/scheme.h"

#include "core/run.h"
#include "interp/kernels.h"
#include "lines/lanes.h"
#include "plan/understudy.h"

namespace fusion {
namespace interp {
namespace {

using lines::group_lanes;

/// Longer lines go one at a time, since a bundle of them would be no small thing beside the array.
constexpr Index longest_bundled = 1 << 15;
constexpr Index fewest_bundled = 3;

/// The lines of a tile, in the order in which the source holds them.
lines::Batch batch_of(const Tile &tile, const Array &target, const Array &source, int axis) {
  lines::Batch batch;
  for (int dim = 0; dim < target.rank; ++dim)
    if (dim_along(source, target.dims[dim].axis) < 0)
      batch.add(target.dims[dim].axis, tile.box[dim]);
  for (const Dim &dim : std::span(source.dims, source.rank))
    if (dim.axis != axis)
      batch.add(dim.axis, tile.box[dim_along(target, dim.axis)]);
  return batch;
}

} // namespace

AxisScheme::AxisScheme(Interpolant interpolant, int degree, const Axis &along, int axis,
                       Points location, Memory &memory, int threads)
    : interpolant(interpolant), axis(axis), threads(threads), wraps(along.wraps()),
      recipe(interpolant, degree, along.count(location), wraps),
      widest(recipe.points > longest_bundled ? 2 : bundle_reals),
      room(((recipe.points + most_taps) * widest +
            Displacement::scratch_rows(recipe.points) * std::min(widest, group_lanes) + 63) /
           64 * 64),
      scratch(reinterpret_cast<double *>(memory.reserve_alone(scratch_bytes()))) {
  start = along.coordinate(location, 0);
  scale = 1 / along.spacing();
  points = static_cast<double>(recipe.points);
  inverse_points = 1 / points;
  taps = degree + 1;
}

void AxisScheme::fit(const Tile &tile, const Array &target, const Array &source) const {
  run(tile, target, source, nullptr);
}

void AxisScheme::displace(const Tile &tile, const Array &target, const Array &source,
                          const Array &distance) const {
  run(tile, target, source, &distance);
}

void AxisScheme::run(const Tile &tile, const Array &target, const Array &source,
                     const Array *distance) const {
  const lines::Batch batch = batch_of(tile, target, source, axis);
  const Index count = batch.count(), n = recipe.points, ghosts = distance ? 0 : recipe.reach;
  const int parts = target.element == Element::complex ? 2 : 1;
  const bool bundles = widest == bundle_reals && count >= fewest_bundled;
  const int lanes = bundles ? group_lanes : 1, reals = bundles ? bundle_reals : parts;
  lines::Bundle bundle = {0, reals / parts / lanes, lanes, widest_vector_bits()};
  double *own = scratch + tile.thread * room;
  const Rows rows = {own + recipe.reach * reals, reals, bundle.vector_bits};
  Index offsets[bundle_reals];
  double distances[bundle_reals];
  const auto cells_from = [&](Index row) {
    return lines::Cells{rows.start + row * reals, parts == 2, reals, Index{parts} * lanes};
  };
  const auto lines_of = [&](const Array &array, Index row) {
    batch.locate(array, bundle.first, bundle.all_lanes(), offsets);
    const Index stride = lines::stride_along(array, axis);
    return lines::Lines{array.data<std::byte>() + row * stride, array.element, stride, offsets};
  };
  for (; bundle.first < count; bundle.first += bundle.all_lanes()) {
    gather(bundle, cells_from(0), lines_of(source, 0), n);
    if (distance) {
      const std::byte *origin = lines_of(*distance, 0).start;
      for (int lane = 0; lane < bundle.all_lanes(); ++lane)
        for (int part = 0; part < parts; ++part)
          distances[bundles
                        ? (lane & -group_lanes) * parts + part * group_lanes + lane % group_lanes
                        : part] = scale * *reinterpret_cast<const double *>(origin + offsets[lane]);
      displace_rows(recipe, rows, {interpolant, wraps, distances, own + (n + most_taps) * widest});
    } else {
      fit_rows(recipe, rows);
    }
    scatter(bundle, cells_from(-ghosts), lines_of(target, -ghosts), distance ? n : n + taps - 1);
  }
}

} // namespace interp

const Scheme &scheme_of(Context &context, Interpolant interpolant, Index degree, int axis,
                        Points points) {
  Run &run = context.internals();
  const interp::Schemes::key_type key = {interpolant, degree, axis, points};
  if (const auto known = run.schemes.find(key); known != run.schemes.end())
    return known->second;
  const Axis &along = run.domain.axes[axis];
  const interp::AxisScheme &scheme = run.schemes
                                         .try_emplace(key, interpolant, static_cast<int>(degree),
                                                      along, axis, points, run.memory, run.threads)
                                         .first->second;
  if (run.understudy)
    run.understudy->memory.add_buffer([&scheme](Domain &, int) { return scheme.scratch_bytes(); });
  return scheme;
}

double vetted(Context &context, const Array &coefficients, double value) {
  Understudy *understudy = context.internals().understudy;
  return understudy ? understudy->rehearsal.make_up(coefficients).value_or(value) : value;
}

} // namespace fusion
