// How threads share a box out.
#pragma once

#include "fusion/sweep.h"
#include "sweep/region.h"

#include <functional>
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

  /// The work in a box, which may be unbounded.
  using WorkIn = std::function<Index(const Box &)>;
  /// Whether, if each thread took a run of pieces, one would have much more than its share.
  bool is_uneven(const WorkIn &work_in, int threads) const;
  /// Moves the cuts of the outermost dimension that has any, so that its parts have equal work.
  void even_out(const WorkIn &work_in);

private:
  Index cut(int dim, Index number) const;

  Box box;
  int rank;
  Sizes counts{};
  Index seam_room = 1; ///< The least width of a piece along the seams' dimension.
  int moved = -1;      ///< The dimension whose cuts are listed.
  std::vector<Index> cuts;
  Index total = 1;
  int seam = -1;
};

} // namespace fusion::sweep
