#include "comm/halo_line.h"

#include "comm/box_tree.h"
#include "core/strided.h"

#include <limits>

namespace fusion {
namespace {

Box everywhere() {
  Box box;
  std::ranges::fill(box.dims, Interval{std::numeric_limits<Index>::min() / 2,
                                       std::numeric_limits<Index>::max() / 2});
  return box;
}

HaloLine line_in_grid(const Axis &axis, Points points, const HaloDim &need, Cut cut) {
  HaloLine line{cut, {}, {}};
  for (int part = 0; part < cut.parts; ++part)
    for (const Route &route : routes_of(axis, points, need, cut.parts, part))
      if (part == cut.part)
        line.own.push_back({route.part, route, everywhere()});
      else if (route.part == cut.part)
        line.served.push_back({part, route, everywhere()});
  return line;
}

/// A part takes its margins from its layer, in which several parts may lie along each side of it.
HaloLine line_in_mosaic(Domain &domain, const Array &array, int dim, const HaloDim &need, Cut cut) {
  const Mosaic &mosaic = *domain.grid(array.layout).mosaic();
  const unsigned mask = mosaic.mask_of(domain.split_axes(array));
  const auto box_of = [&](int part) {
    Box box = everywhere();
    for (int own = 0; own < array.rank; ++own)
      if (const int position = mosaic.position_of(array.dims[own].axis);
          position >= 0 && !array.dims[own].unsplit)
        box[own] = mosaic.boxes[part][position];
    return box;
  };
  const auto routes_for = [&](const Box &box) {
    return routes_of(domain.axis(array, dim), array.dims[dim].points, need, box[dim]);
  };
  const auto starts_in = [&](const Route &route, const Box &box) {
    return route.part != 0 && box[dim].begin <= route.source && route.source < box[dim].end;
  };

  HaloLine line{cut, {}, {}};
  const Box own = box_of(cut.part);
  const std::vector<Route> own_routes = routes_for(own);
  for (const Route &route : own_routes)
    if (route.part == 0)
      line.own.push_back({cut.part, route, everywhere()});
  for (int part = 0; part < cut.parts; ++part) {
    const Box other = box_of(part), face = with(intersect(array.rank, own, other), dim, {0, 1});
    if (part == cut.part || std::ranges::any_of(std::span(face.dims, array.rank), &Interval::empty))
      continue;
    for (const Route &route : own_routes)
      if (starts_in(route, other) && mosaic.is_in_layer(part, cut.part, mask))
        line.own.push_back({part, route, face});
    if (mosaic.is_in_layer(cut.part, part, mask))
      for (const Route &route : routes_for(other))
        if (starts_in(route, own))
          line.served.push_back({part, route, face});
  }
  return line;
}

} // namespace

HaloLine halo_line(Domain &domain, const Array &array, int dim, const HaloDim &need, int rank) {
  const Cut cut = domain.grid(array.layout).along(array.dims[dim], rank);
  return cut.tile ? line_in_mosaic(domain, array, dim, need, cut)
                  : line_in_grid(domain.axis(array, dim), array.dims[dim].points, need, cut);
}

} // namespace fusion
