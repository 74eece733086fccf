#include "solve/spectral/fourier.h"

#include "lines/cells.h"
#include "solve/points.h"
#include "spectral/itinerary.h"
#include "spectral/taps.h"

#include <atomic>

namespace fusion::solve::fourier {
namespace {

/// Copies a box whose rows are contiguous in both arrays, and says whether it is all finite.
struct CopyRows {
  template <class V>
  FUSION_INLINE static void copy_row(double *to, const double *from, Index count, V &probe,
                                     double &rest) {
    using Cell = banded::Cell<V>;
    Index i = 0;
    for (; i + Cell::width <= count; i += Cell::width) {
      const V value = Cell::load(from + i);
      Cell::store(to + i, value);
      probe = value * 0 == 0 ? probe : value;
    }
    for (; i < count; ++i)
      rest += (to[i] = from[i]) * 0;
  }

  template <class V>
  FUSION_INLINE static bool run(const Array &target, const Array &source, const Box &box) {
    const int last = target.rank - 1;
    const Index to_reals = bytes_of(target.element) / Index{sizeof(double)},
                from_reals = bytes_of(source.element) / Index{sizeof(double)},
                length = box[last].size();
    auto *to = reinterpret_cast<double *>(View(target).at(target.rank, box));
    const auto *from = reinterpret_cast<const double *>(View(source).at(source.rank, box));
    V probe{};
    double rest = 0;
    Index done[max_rank] = {};
    for (Index rows = volume(last, box); rows > 0; --rows) {
      if (to_reals == from_reals) {
        copy_row(to, from, length * to_reals, probe, rest);
      } else {
        std::fill_n(to, length * to_reals, 0.0);
        for (Index i = 0; i < length; ++i)
          rest += (to[i * to_reals] = from[i * from_reals]) * 0;
      }
      for (int dim = last - 1; dim >= 0; done[dim--] = 0) {
        const Index step = ++done[dim] < box[dim].size() ? 1 : 1 - box[dim].size();
        to += step * target.strides[dim] * to_reals;
        from += step * source.strides[dim] * from_reals;
        if (step == 1)
          break;
      }
    }
    return banded::is_zero(probe) && rest == 0;
  }
};

} // namespace

spectral::Problem problem_of(const Arrangement &arrangement, const Division &division,
                             const Unknown &unknown, TransformKind kind) {
  const System &system = arrangement.system;
  const Element space = system.is_complex() ? Element::complex : Element::real;
  spectral::Problem problem({kind,
                             {},
                             kind == TransformKind::inverse ? Element::complex : space,
                             Element::real,
                             kind == TransformKind::forward ? Element::complex : space,
                             unknown.layout,
                             unknown.layout},
                            {}, system.repeats);
  problem.prunes = false;
  for (const OperatorDim &dim : unknown.dims) {
    const Axis &axis = system.axis(dim.axis);
    const bool modal = arrangement.is_modal(dim.axis),
               halved = dim.axis == arrangement.halved_axis && !problem.is_filter();
    problem.dims.push_back(
        {{dim.axis, dim.points, modal ? dim.axis : -1, modal},
         axis,
         modal ? Axis("", halved ? AxisKind::half_modes : AxisKind::modes, axis, {}, system.site)
               : axis});
  }
  if (problem.is_filter())
    return problem;
  problem.mode_sides = division.sides;
  for (spectral::Side &side : *problem.mode_sides)
    if (side.dim >= 0)
      side.dim = unknown.dim_along(arrangement.whole.axes[side.dim]);
  return problem;
}

TransformBytes forecast_transform(const spectral::Problem &problem, Domain &domain, int threads) {
  const spectral::Teams teams(problem, domain.layouts, domain.parts(),
                              domain.communicator().size());
  const spectral::Tuning tuning = spectral::Tuning::current(threads);
  const spectral::Itinerary itinerary(problem, teams, teams.box_of(problem, 0), problem.all_modes(),
                                      tuning);
  TransformBytes bytes = {spectral::Workplace(itinerary, 0, tuning).bytes, 0};
  for (const Box &box : itinerary.multiplier_boxes(0))
    bytes.multiplier += spectral::Multiplier::bytes_for(problem, itinerary.route, box);
  return bytes;
}

bool run(Transform &transform, const Array &target, const Box &box, const Array &source) {
  const int vector_bits = widest_vector_bits();
  const auto copy = [&](const Array &to, const Array &from, const Box &part) {
    return volume(to.rank, part) == 0 || banded::run_wide<CopyRows>(vector_bits, to, from, part);
  };
  std::atomic<bool> is_finite = true;
  const auto load = [&](const Tile &tile) { copy(*tile.slab, source, tile.box); };
  const auto store = [&](const Tile &tile) {
    Box part = box;
    for (int dim = 0; dim < target.rank; ++dim)
      part[dim] = intersect(box[dim], tile.box[dim]);
    if (!copy(target, *tile.slab, part))
      is_finite = false;
  };
  transform.run({load, {}, {&source}}, {store, {}, {&target}});
  return is_finite;
}

} // namespace fusion::solve::fourier
