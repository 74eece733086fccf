#include "core/error.h"
#include "core/points.h"
#include "core/run.h"
#include "core/text.h"
#include "plan/understudy.h"

#include <complex>
#include <fmt/format.h>

namespace fusion {
namespace interp {
namespace {

constexpr Index fewest_threaded_points = 1 << 12;

/// One of the axes that are interpolated along.
struct Direction {
  const Scheme *scheme;
  int dim;      ///< Of the source.
  Index stride; ///< Of the source, in bytes.
  double start, spacing;
};

std::byte *address(const View &view, int rank, const Index *point) {
  Index offset = 0;
  for (int dim = 0; dim < rank; ++dim)
    offset += point[dim] * view.strides[dim];
  return view.origin + offset;
}

Direction direction_of(Run &run, const Array &source, int number, Interpolant interpolant,
                       Index degree, Site site) {
  const bool spline = interpolant == Interpolant::spline;
  if (degree < 1 || degree > (spline ? 5 : 7) || degree % 2 == 0)
    throw Error(
        fmt::format("the degree of {}, but is {}",
                    spline ? "'spline' must be 1, 3 or 5" : "'lagrange' must be 1, 3, 5 or 7",
                    degree),
        site);
  const Axis &axis = run.domain.axes[number];
  const int dim = dim_along(source, number);
  const Points points = source.dims[dim].points;
  const Index count = axis.count(points);
  if (!axis.wraps() && count <= degree)
    throw Error(fmt::format("axis '{}' has {}, but an interpolant of degree {} needs {}", axis.name,
                            counted(count, "point"), degree, degree + 1),
                site);
  const Scheme &scheme = run.schemes
                             .try_emplace({interpolant, degree, count, axis.wraps()}, interpolant,
                                          static_cast<int>(degree), count, axis.wraps())
                             .first->second;
  return {&scheme, dim, View(source).strides[dim], axis.coordinate(points, 0), axis.spacing()};
}

void fit(const Array &source, const Direction &direction) {
  const View view(source);
  const Box starts = with(source.owned, direction.dim, {0, 1});
  const Index points = volume(source.rank, source.owned);
#pragma omp parallel if (points >= fewest_threaded_points)
  {
    Index point[max_rank];
    all_points(source.rank, starts, thread_share(volume(source.rank, starts)), point, [&] {
      for (Index part = 0; part < bytes_of(source.element); part += sizeof(double))
        direction.scheme->fit({address(view, source.rank, point) + part, direction.stride});
      return true;
    });
  }
}

template <class T>
T weighted_sum(std::span<const Direction> directions, const Taps *taps, const std::byte *start) {
  const Direction &first = directions[0];
  T sum = 0;
  for (int j = 0; j < first.scheme->taps(); ++j) {
    const std::byte *next = start + taps->indices[j] * first.stride;
    sum += taps->weights[j] * (directions.size() == 1
                                   ? *reinterpret_cast<const T *>(next)
                                   : weighted_sum<T>(directions.subspan(1), taps + 1, next));
  }
  return sum;
}

template <class T>
void evaluate(const Array &target, const Array &source, std::span<const Direction> directions,
              Items<const Array *> positions) {
  View coefficients(source, target);
  for (const Direction &direction : directions)
    if (const int dim = dim_along(target, source.dims[direction.dim].axis); dim >= 0)
      coefficients.strides[dim] = 0;
  std::optional<View> feet[max_rank];
  for (std::size_t i = 0; i < directions.size(); ++i)
    feet[i].emplace(*positions.begin()[i], target);
  const View results(target);
  const int rank = target.rank;
  const Index points = volume(rank, target.owned);
#pragma omp parallel if (points >= fewest_threaded_points)
  {
    Index point[max_rank];
    Taps taps[max_rank];
    all_points(rank, target.owned, thread_share(points), point, [&] {
      for (std::size_t i = 0; i < directions.size(); ++i) {
        const double foot = *reinterpret_cast<const double *>(address(*feet[i], rank, point));
        taps[i] = directions[i].scheme->at((foot - directions[i].start) / directions[i].spacing);
      }
      *reinterpret_cast<T *>(address(results, rank, point)) =
          weighted_sum<T>(directions, taps, address(coefficients, rank, point));
      return true;
    });
  }
}

/// A dry run leaves large arrays untouched.
bool skips(Run &run, Array &target, const Array &source) {
  if (!run.understudy)
    return false;
  constexpr Index cost = 64;
  Rehearsal &rehearsal = run.understudy->rehearsal;
  rehearsal.use(target.layout);
  const bool admitted = rehearsal.admits(source, cost) && rehearsal.admits(target, cost);
  if (!admitted)
    rehearsal.skip(axes_of(target));
  return rehearsal.makes_up(target) || !admitted;
}

} // namespace
} // namespace interp

void interpolate_along(Context &context, Array &target, Array &source, Interpolant interpolant,
                       Index degree, Items<int> axes, Items<const Array *> positions, Site site) {
  Run &run = context.internals();
  interp::Direction room[max_rank];
  const std::span directions(room, axes.size());
  std::ranges::transform(axes, room, [&](int axis) {
    return interp::direction_of(run, source, axis, interpolant, degree, site);
  });
  const Stopwatch stopwatch(run.timers.find(source.name, "interp", site));
  if (interp::skips(run, target, source) || volume(target.rank, target.owned) == 0)
    return;
  for (const interp::Direction &direction : directions)
    if (direction.scheme->is_spline())
      interp::fit(source, direction);
  if (target.element == Element::complex)
    interp::evaluate<std::complex<double>>(target, source, directions, positions);
  else
    interp::evaluate<double>(target, source, directions, positions);
}

} // namespace fusion
