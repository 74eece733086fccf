// Which array ops of the `field` dialect can be evaluated point by point inside a stage.
#pragma once

#include "Dialect/Dist/Axes.h"

namespace fusion::dist {

/// Whether a pick takes one slice, which the runtime copies, or has an index for each point.
inline bool isSlice(field::PickOp pick) {
  return llvm::all_of(pick.getIndices(), [](Value index) { return field::dimsOf(index).empty(); });
}

/// Whether the runtime makes an op's result, and gets any margins of it from other ranks.
inline bool isExchanged(Operation *op) {
  return isa<field::CumsumOp, field::ReadOp, field::FftOp, field::IfftOp, field::FilterOp,
             field::InterpOp, field::DisplaceOp>(op);
}

/// Whether an op gives an array that a stage can compute or read where it needs it. The runtime,
/// or a stage of their own, puts the other arrays in buffers.
inline bool isInlinable(Operation *op, const Axes &axes) {
  if (op->getNumResults() != 1 || field::dimsOf(op->getResult(0)).empty())
    return false;
  if (auto pick = dyn_cast<field::PickOp>(op))
    return !isSlice(pick);
  if (auto profile = dyn_cast<field::ProfileOp>(op))
    return profile.getKind() == field::Profile::index &&
           !axes.wraps(field::dimsOf(profile)[0].axis);
  return !isa<field::ReduceOp>(op) && !isExchanged(op);
}

/// A point relative to a stage's current one: an offset in slots for each axis of some value.
using Offsets = SmallVector<int64_t, 4>;

/// Where an inlined op reads an operand, for its own value at `offsets`. Picked axes get 0.
inline Offsets operandOffsets(OpOperand &operand, ArrayRef<int64_t> offsets, const Axes &axes) {
  Operation *op = operand.getOwner();
  ArrayRef<Dim> own = field::dimsOf(op->getResult(0));
  auto pick = dyn_cast<field::PickOp>(op);
  auto shift = dyn_cast<field::ShiftOp>(op);
  Offsets result;
  for (Dim dim : field::dimsOf(operand.get())) {
    if (pick && operand.getOperandNumber() == 0 && llvm::is_contained(pick.getAxes(), dim.axis)) {
      result.push_back(0);
      continue;
    }
    unsigned position = positionOf(own, dim.axis);
    result.push_back(offsets[position]);
    if (shift && shift.getAxisAttr() == dim.axis)
      result.back() += (shift.getDistance() + axes.phase(own[position]) - axes.phase(dim)) / 2;
  }
  return result;
}

/// The outermost loop that holds `inner` but not `outer`, or null.
inline Operation *loopBetween(Operation *outer, Operation *inner) {
  Operation *loop = nullptr;
  for (Operation *op = inner->getParentOp(); !op->isAncestor(outer); op = op->getParentOp())
    if (field::isLoop(op))
      loop = op;
  return loop;
}

} // namespace fusion::dist
