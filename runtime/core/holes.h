// The parts of a box inside and outside another.
#pragma once

#include "fusion/types.h"

namespace fusion {

/// Shrinks a box to its part within another. Gives false if nothing is left.
inline bool narrow(Box &box, const Box &other, int rank) {
  bool some = true;
  for (int dim = 0; dim < rank; ++dim) {
    box[dim] = intersect(box[dim], other[dim]);
    some = some && !box[dim].empty();
  }
  return some;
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

} // namespace fusion
