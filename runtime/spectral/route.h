// The order of a transform's dimensions, and the transposes between them. It needs no MPI.
#pragma once

#include "spectral/distribution.h"

namespace fusion::spectral {

/// A distribution, and the passes that are made while the data has it.
struct Stage {
  Distribution sides;
  int first, last; ///< Positions in `Route::order`; the last is not included.
};

/// From the space side to the mode side. A *pass* transforms along one dimension, and a *hop* moves
/// the data from one stage to the next. Only the first and last stages can be without passes.
struct Route {
  std::vector<int> order; ///< The dimension of each pass.
  Support kept;           ///< The modes that each dimension's pass keeps.
  /// The dimension, if any, along which real data keeps no negative modes.
  int halved;
  std::vector<Stage> stages;

  /// What a box of the space side becomes after some passes.
  Box after(int passes, Box box) const;
};

/// The cheapest route for one team's `box`, if modes outside `support` do not matter.
Route choose_route(const Problem &problem, const Teams &teams, const Box &box,
                   const Support &support);

/// For `--reproducible`: fixes the order that would be cheapest for all modes on two ranks, if each
/// layout split the axis that it prefers.
Problem with_fixed_order(Problem problem, std::span<const Layout> layouts);

} // namespace fusion::spectral
