// How threads share a box out.
#pragma once

#include "fusion/sweep.h"
#include "sweep/region.h"

#include <span>

namespace fusion::sweep {

/// Cuts a box into pieces along its outer dimensions, as one collapsed loop would. At most one
/// coupled dimension is cut, and the points beside those cuts form seams that run afterwards.
class Partition {
public:
  /// A piece is at least `narrowest` wide along a coupled dimension, so that no two seams meet.
  Partition(const Box &box, std::span<const SweepDim> dims, const Sizes &narrowest, int threads);

  Index pieces() const { return total; }
  /// A piece is unbounded on the sides that are not cuts.
  Box piece(Index number) const;
  /// The coupled dimension that is cut, or -1.
  int seam_dim() const { return seam; }

private:
  Index cut(int dim, Index number) const;

  Box box;
  int rank;
  Sizes counts{};
  Index total = 1;
  int seam = -1;
};

} // namespace fusion::sweep
