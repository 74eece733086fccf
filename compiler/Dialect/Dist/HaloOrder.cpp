#include "Dialect/Dist/HaloOrder.h"

#include "Dialect/Dist/Effects.h"
#include "Dialect/Dist/HaloNeed.h"

namespace fusion::dist {
namespace {

/// Moves the ops from `first` on into a new sweep that follows.
SweepOp split(SweepOp sweep, Operation *first) {
  OpBuilder builder(sweep.getContext());
  builder.setInsertionPointAfter(sweep);
  auto rest = SweepOp::createEmpty(builder, first->getLoc());
  rest.getBody()->getOperations().splice(rest.getBody()->end(), sweep.getBody()->getOperations(),
                                         first->getIterator(), sweep.getBody()->end());
  return rest;
}

/// Puts a halo as early in its sweep as it can go, in one with an earlier halo if there is one.
/// Gives false if it writes walls that an earlier stage reads, or that it must wait for.
bool raise(HaloOp halo) {
  Value buffer = halo.getBuffer();
  bool touched = false;
  for (Operation *op = halo->getPrevNode(); op; op = op->getPrevNode()) {
    if (auto earlier = dyn_cast<HaloOp>(op); earlier && earlier.getBuffer() == buffer) {
      HaloNeed both(earlier), need(halo);
      if (!both.agreesWith(need) || (need.walls && !both.walls))
        return !need.walls;
      both.include(need);
      OpBuilder builder(earlier);
      both.create(builder, earlier.getLoc(), buffer);
      earlier.erase();
      halo.erase();
      return true;
    }
    Effects effects(op);
    if (effects.writes(buffer))
      return !halo.getWalls();
    touched |= effects.touches(buffer);
  }
  // Earlier readers may rely on what the margins hold from the rules' older values.
  if (touched && !halo.getGivens().empty())
    return !halo.getWalls();
  halo->moveBefore(&halo->getBlock()->front());
  return true;
}

} // namespace

void arrangeHalos(SweepOp sweep, bool overlap) {
  for (HaloOp halo : llvm::to_vector(sweep.getBody()->getOps<HaloOp>())) {
    if (!overlap) {
      halo->moveBefore(sweep);
      continue;
    }
    if (raise(halo))
      continue;
    Operation *first = halo;
    while (isa_and_nonnull<HaloOp>(first->getPrevNode()))
      first = first->getPrevNode();
    if (first->getPrevNode())
      sweep = split(sweep, first);
  }
}

} // namespace fusion::dist
