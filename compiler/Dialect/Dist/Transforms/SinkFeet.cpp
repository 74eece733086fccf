#include "Dialect/Dist/Dist.h"
#include "Dialect/Dist/Passes.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/IR/Iterators.h"

namespace fusion::dist {

#define GEN_PASS_DEF_SINKFEET
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// With fewer axes, an array of feet is small, and may as well be kept.
constexpr size_t fewestAxes = 3;

/// The pointwise ops under the positions that have as many axes as the result, operands first.
SetVector<Operation *> feetOf(field::InterpOp interp, const IRMapping &known) {
  SetVector<Operation *> ops;
  auto note = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (field::dimsOf(value).size() >= field::dimsOf(interp).size() && !known.contains(value) &&
        isa<field::MapOp, field::ShiftOp, field::BroadcastOp>(op))
      ops.insert(op);
  };
  llvm::for_each(interp.getPositions(), note);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t next = 0; next < ops.size(); ++next)
    llvm::for_each(ops[next]->getOperands(), note);
  return topologicalSort(ops);
}

/// Interpolations with no store between them share their copies.
void sinkIn(Block &block) {
  IRMapping copies;
  for (Operation &op : block) {
    if (op.getNumRegions() > 0 || !field::statesStoredBy(&op).empty())
      copies.clear();
    auto interp = dyn_cast<field::InterpOp>(op);
    if (!interp || field::dimsOf(interp).size() < fewestAxes)
      continue;
    OpBuilder builder(interp);
    for (Operation *part : feetOf(interp, copies))
      builder.clone(*part, copies);
    for (OpOperand &position : interp.getPositionsMutable())
      position.set(copies.lookupOrDefault(position.get()));
  }
}

struct SinkFeet : impl::SinkFeetBase<SinkFeet> {
  void runOnOperation() override {
    getOperation().walk([](Block *block) { sinkIn(*block); });
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
      if (isa<field::MapOp, field::ShiftOp, field::BroadcastOp>(op) && op->use_empty())
        op->erase();
    });
  }
};

} // namespace
} // namespace fusion::dist
