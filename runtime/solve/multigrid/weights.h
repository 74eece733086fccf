// Basis functions that follow the operator, as in Dendy's black box multigrid (1982).
//
// A fine point that lies between coarse ones along some axes satisfies its own equation, once that
// has been *collapsed*: summed along the other axes, as if the function were constant along them.
#pragma once

#include "solve/multigrid/transfer.h"

namespace fusion::solve::multigrid {

/// The collapsed coupling between the points at two neighbouring offsets.
class Link {
public:
  /// Everything is summed but along `kept`.
  Link(const Pattern &op, Axes kept, Offset near, Offset far);

  /// How much the far point's equation reads the near one. `room` is half a line.
  const double *inward(double *room, const double *const *rows, Index count) const;
  /// How much of the far point's residual belongs to the near one, times the far one's diagonal.
  /// Where the operator is a symmetric one with scaled rows, this is `inward` in the near row's
  /// scale; where there is a flow, it carries a residual downstream. `room` is two halves.
  const double *outward(double *room, const double *const *rows, Index count) const;

private:
  Index half;
  std::vector<Slot> in, out;
  std::vector<Slot> direct; ///< In and out, without collapsing, if the operator has them.
  Slot near_diagonal;
};

/// Collective. For point smoothers, in single precision.
Basis<float> collapsed_basis(Arena &arena, const Stencil<double> &op, Axes axes);

} // namespace fusion::solve::multigrid
