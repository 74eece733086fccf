// The algebra of boxes that a sweep needs.
#pragma once

#include "core/holes.h"
#include "core/strided.h"

#include <algorithm>
#include <array>

namespace fusion::sweep {

/// A bound that no index reaches, and that leaves room to add to it.
constexpr Index unbounded = Index{1} << 60;

/// A number for each dimension.
using Sizes = std::array<Index, max_rank>;

inline Box everywhere() {
  Box box{};
  std::ranges::fill(box.dims, Interval{-unbounded, unbounded});
  return box;
}

/// The box whose begins and ends alternate in `bounds`.
inline Box box_from(const Index *bounds, int rank) {
  Box box{};
  for (int dim = 0; dim < rank; ++dim, bounds += 2)
    box[dim] = {bounds[0], bounds[1]};
  return box;
}

} // namespace fusion::sweep
