// The algebra of boxes that a sweep needs.
#pragma once

#include "fusion/types.h"

#include <algorithm>
#include <array>

namespace fusion::sweep {

/// A bound that no index reaches, and that leaves room to add to it.
constexpr Index unbounded = Index{1} << 60;

/// A number for each dimension.
using Sizes = std::array<Index, max_rank>;

inline Index points_in(const Box &box, int rank) {
  Index points = 1;
  for (int dim = 0; dim < rank; ++dim)
    points *= box[dim].size();
  return points;
}

inline Box everywhere() {
  Box box{};
  std::ranges::fill(box.dims, Interval{-unbounded, unbounded});
  return box;
}

/// Shrinks a box to its part within another. Gives false if nothing is left.
inline bool narrow(Box &box, const Box &other, int rank) {
  bool some = true;
  for (int dim = 0; dim < rank; ++dim) {
    box[dim] = intersect(box[dim], other[dim]);
    some = some && !box[dim].empty();
  }
  return some;
}

/// The box whose begins and ends alternate in `bounds`.
inline Box box_from(const Index *bounds, int rank) {
  Box box{};
  for (int dim = 0; dim < rank; ++dim, bounds += 2)
    box[dim] = {bounds[0], bounds[1]};
  return box;
}

/// Visits disjoint boxes that cover the part of `box`, which is not empty, outside `hole`.
template <class Visit>
void for_each_outside(Box box, Box hole, int rank, const Visit &visit) {
  if (!narrow(hole, box, rank))
    return visit(box);
  for (int dim = 0; dim < rank; ++dim) {
    const Interval whole = box[dim];
    for (const Interval side :
         {Interval{whole.begin, hole[dim].begin}, Interval{hole[dim].end, whole.end}}) {
      box[dim] = side;
      if (!side.empty())
        visit(box);
    }
    box[dim] = hole[dim];
  }
}

} // namespace fusion::sweep
