// Where the points of a halo come from, along one dimension. It needs no MPI.
#pragma once

#include "core/axis.h"

namespace fusion {

/// One use of a boundary rule: it gives the point at `index` from that point's mirror image.
struct RuleUse {
  Rule rule;
  int side;
  Index index;
  double distance; ///< The point's coordinate less its image's.
};

/// Neighbouring slots of a margin that are filled alike: from as many points of one part, and then
/// through some rules. A ghost has a route to itself.
struct Route {
  Interval slots;
  int part;     ///< The part that holds the source; one's own if the first rule is `value`.
  Index source; ///< The first of those points.
  std::vector<RuleUse> rules; ///< In the order of use: an image may itself be a ghost.
};

/// The slots that a halo makes valid on a part, its own points included.
Interval filled_slots(const Axis &axis, Points points, const HaloDim &need, Interval own);

/// The routes of all that one of `parts` does not own, by rising slot.
std::vector<Route> routes_of(const Axis &axis, Points points, const HaloDim &need, int parts,
                             int part);

/// The same for any slots, but with a route for each. Its part is 0 if the source is among those
/// slots, or there is none, and otherwise 1.
std::vector<Route> routes_of(const Axis &axis, Points points, const HaloDim &need, Interval own);

} // namespace fusion
