// Which ranks trade a halo along one dimension. It needs no MPI.
#pragma once

#include "comm/domain.h"
#include "comm/halo_route.h"

namespace fusion {

struct HaloLine {
  /// A route that crosses between this rank and some part, which may be its own.
  struct Leg {
    int part;
    Route route;
    Box face; ///< Where the two meet along the other dimensions. Only a mosaic bounds it.
  };

  Cut cut;
  std::vector<Leg> own;    ///< Where this rank's margins come from.
  std::vector<Leg> served; ///< The other parts' routes that start here.
};

/// Of a mosaic's axes, the array has margins along at most one.
HaloLine halo_line(Domain &domain, const Array &array, int dim, const HaloDim &need, int rank);

} // namespace fusion
