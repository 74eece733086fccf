#include "comm/halo_route.h"

#include <algorithm>

namespace fusion {
namespace {

/// Follows a slot round a periodic axis, or from image to image, to a point or a `value` rule.
template <class Owner>
Route trace(const Axis &axis, Points points, const HaloDim &need, int part, const Owner &owner,
            Index slot) {
  const Index count = axis.count(points), gap = axis.on_walls(points) ? 0 : 1;
  Route route{{slot, slot + 1}, part, axis.wrap(slot), {}};
  while (route.source < 0 || route.source >= count) {
    const Index ghost = route.source;
    const bool high = ghost >= 0;
    const Rule rule = high ? need.high_rule : need.low_rule;
    route.source = high ? 2 * (count - 1) + gap - ghost : -gap - ghost;
    const double distance = axis.coordinate(points, ghost) - axis.coordinate(points, route.source);
    route.rules.insert(route.rules.begin(), {rule, high, ghost, distance});
    if (rule == Rule::value)
      return route;
  }
  route.part = owner(route.source);
  return route;
}

bool continues(const Route &earlier, const Route &later) {
  return earlier.rules.empty() && later.rules.empty() && earlier.part == later.part &&
         earlier.slots.end == later.slots.begin &&
         earlier.source + earlier.slots.size() == later.source;
}

template <class Action>
void for_each_margin_slot(const Axis &axis, Points points, const HaloDim &need, Interval own,
                          const Action &action) {
  if (own.empty())
    return;
  const Interval filled = filled_slots(axis, points, need, own);
  for (const Interval margin : {Interval{filled.begin, own.begin},
                                Interval{std::min(own.end, axis.count(points)), filled.end}})
    for (Index slot = margin.begin; slot < margin.end; ++slot)
      action(slot);
}

} // namespace

Interval filled_slots(const Axis &axis, Points points, const HaloDim &need, Interval own) {
  if (own.empty())
    return own;
  const Interval wanted = {own.begin - need.low, own.end + need.high};
  const bool has_ghosts = need.ghosts && need.low_rule != Rule::none;
  return axis.wraps() || has_ghosts ? wanted : intersect(wanted, {0, axis.count(points)});
}

std::vector<Route> routes_of(const Axis &axis, Points points, const HaloDim &need, int parts,
                             int part) {
  const auto owner = [&](Index slot) { return axis.owner(parts, slot); };
  std::vector<Route> routes;
  for_each_margin_slot(axis, points, need, axis.share(parts, part), [&](Index slot) {
    Route route = trace(axis, points, need, part, owner, slot);
    if (!routes.empty() && continues(routes.back(), route))
      ++routes.back().slots.end;
    else
      routes.push_back(std::move(route));
  });
  return routes;
}

std::vector<Route> routes_of(const Axis &axis, Points points, const HaloDim &need, Interval own) {
  const auto owner = [&](Index slot) { return slot < own.begin || slot >= own.end ? 1 : 0; };
  std::vector<Route> routes;
  for_each_margin_slot(axis, points, need, own, [&](Index slot) {
    routes.push_back(trace(axis, points, need, 0, owner, slot));
  });
  return routes;
}

} // namespace fusion
