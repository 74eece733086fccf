// Computes only the slice of a formula that a pick takes.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_PUSHPICKS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// From values to their slices, for one choice of axes and indices.
using Slices = DenseMap<Value, Value>;

/// Whether a slice of the op's result needs only the same slice of its operands.
bool commutes(Operation *op, ArrayAttr axes) {
  // A shift along a picked axis may reach a ghost point, where a pick would clamp.
  if (auto shift = dyn_cast_or_null<ShiftOp>(op))
    return !llvm::is_contained(axes, shift.getAxisAttr());
  // A pick further on may name an axis that is reduced here, and the reduction needs all of it.
  if (auto reduce = dyn_cast_or_null<ReduceOp>(op))
    return llvm::none_of(reduce.getAxes(),
                         [&](Attribute axis) { return llvm::is_contained(axes, axis); });
  return isa_and_nonnull<MapOp, BroadcastOp>(op);
}

Value slice(PickOp pick, Slices &slices) {
  FormulaBuilder builder(pick);
  ArrayAttr axes = pick.getAxes();
  SmallVector<Value> pending{pick.getInput()};
  while (!pending.empty()) {
    Value value = pending.back();
    if (slices.contains(value)) {
      pending.pop_back();
      continue;
    }
    Operation *op = value.getDefiningOp();
    Dims dims = without(dimsOf(value), axes);
    if (dims.size() == dimsOf(value).size() || !commutes(op, axes)) {
      slices[value] = builder.pick(value, axes, pick.getIndices());
      continue;
    }
    size_t waiting = pending.size();
    for (Value operand : llvm::reverse(op->getOperands()))
      if (!slices.contains(operand))
        pending.push_back(operand);
    if (pending.size() > waiting)
      continue;

    Value result;
    if (isa<BroadcastOp>(op)) {
      result = builder.broadcast(slices.lookup(op->getOperand(0)), dims);
    } else {
      Operation *clone = builder.clone(*op);
      for (OpOperand &operand : clone->getOpOperands())
        operand.set(slices.lookup(operand.get()));
      result = clone->getResult(0);
      result.setType(valueType(elementOf(value), dims));
    }
    slices[value] = result;
  }
  return slices.lookup(pick.getInput());
}

struct PushPicks : impl::PushPicksBase<PushPicks> {
  void runOnOperation() override {
    // Picks in one block share their slices, so that a chain of them is sliced once.
    std::map<SmallVector<const void *>, Slices> known;
    for (Operation *op : opsInOrder(getOperation())) {
      auto pick = dyn_cast<PickOp>(op);
      if (!pick || !commutes(pick.getInput().getDefiningOp(), pick.getAxes()) ||
          llvm::any_of(pick.getIndices(), [](Value index) { return !dimsOf(index).empty(); }))
        continue;
      SmallVector<const void *> key{pick->getBlock(), pick.getAxes().getAsOpaquePointer()};
      for (Value index : pick.getIndices())
        key.push_back(index.getAsOpaquePointer());
      if (!pick->hasAttr("fusion.in_range")) // Those are not the user's own picks.
        explain(pick, "only the picked slice of this formula is computed");
      Value result = slice(pick, known[key]);
      inheritName(pick, result);
      pick.getResult().replaceAllUsesWith(result);
    }
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
