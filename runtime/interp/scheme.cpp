#include "interp/scheme.h"

#include "interp/kernels.h"
#include "lines/lanes.h"
#include "plan/understudy.h"
#include "run/run.h"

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

/// Where a bundle's lines lie in an array.
class Place {
public:
  Place(const Array &array, int axis) : array(array), stride(lines::stride_along(array, axis)) {}

  /// Past the end of the batch it stays where it is.
  void move_to(const lines::Batch &batch, Index first, Index lanes) {
    if (first >= batch.count())
      return;
    batch.locate(array, first, lanes, offsets);
    Index gaps = lanes != bundle_reals || array.element != Element::real;
    for (Index lane = 0; lane < lanes; ++lane)
      gaps |= offsets[lane] - offsets[0] - lane * real_bytes;
    table.reset();
    if (gaps == 0)
      table = {array.data<double>() + offsets[0] / real_bytes, stride / real_bytes};
  }

  lines::Lines lines_from(Index row) const {
    return {array.data<std::byte>() + row * stride, array.element, stride, offsets};
  }

  /// Of the group that begins at a lane, whose lines lie side by side, or else end to end.
  Upcoming upcoming(int lane) const {
    return {array.data<std::byte>() + offsets[lane], std::max(stride, group_lanes * real_bytes)};
  }

  /// Set if the lines lie as the kernels want them, and so need no copy.
  std::optional<Table> table;

private:
  static constexpr Index real_bytes = sizeof(double);

  const Array &array;
  Index stride, offsets[bundle_reals] = {};
};

/// In points, for each real of a row.
void gather_distances(const lines::Batch &batch, const lines::Bundle &bundle, const Array &distance,
                      double scale, int parts, double *distances) {
  Index offsets[bundle_reals];
  batch.locate(distance, bundle.first, bundle.all_lanes(), offsets);
  for (Index first = 0; first < bundle.all_lanes(); first += bundle.lanes)
    for (int part = 0; part < parts; ++part)
      with_part_type(distance.element, [&]<class T>(T) {
        for (const Index offset : std::span(offsets + first, bundle.lanes))
          *distances++ = scale * *reinterpret_cast<const T *>(distance.data<std::byte>() + offset);
      });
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
  const int parts = parts_in(target.element);
  const bool bundles = widest == bundle_reals && count >= fewest_bundled;
  const int lanes = bundles ? group_lanes : 1, reals = bundles ? bundle_reals : parts;
  lines::Bundle bundle = {0, reals / parts / lanes, lanes, widest_vector_bits()};
  double *own = scratch + tile.thread * room;
  const Table staging = {own + recipe.reach * reals, reals};
  const auto cells_from = [&](Index row) {
    return lines::Cells{staging.start + row * reals, parts == 2, reals, Index{parts} * lanes};
  };
  Place from(source, axis), to(target, axis);
  from.move_to(batch, 0, bundle.all_lanes());
  for (; bundle.first < count; bundle.first += bundle.all_lanes()) {
    to.move_to(batch, bundle.first, bundle.all_lanes());
    if (!from.table)
      gather(bundle, cells_from(0), from.lines_from(0), n);
    const Table values = from.table.value_or(staging), results = to.table.value_or(staging);
    from.move_to(batch, bundle.first + bundle.all_lanes(), bundle.all_lanes());
    if (distance) {
      double distances[bundle_reals];
      gather_distances(batch, bundle, *distance, scale, parts, distances);
      Displacement how = {interpolant, wraps, distances, results, own + (n + most_taps) * widest};
      for (int group = 0; bundles && group < bundle_reals / group_lanes; ++group)
        how.next[group] = from.upcoming(group * group_lanes / parts);
      displace_rows(recipe, {values, staging, reals, bundle.vector_bits}, how);
    } else {
      fit_rows(recipe, {values, results, reals, bundle.vector_bits});
    }
    if (!to.table)
      scatter(bundle, cells_from(-ghosts), to.lines_from(-ghosts), distance ? n : n + taps - 1);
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
