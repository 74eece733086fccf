// Decides where each value that could lie at either location does lie.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/Assignment.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_RESOLVELOCATIONS
#include "Dialect/Field/Passes.h.inc"

namespace {

bool isUndecided(Value value) {
  return llvm::any_of(dimsOf(value), [](Dim dim) { return dim.points == Points::Either; });
}

/// The locations at which an op, whose own are decided, reads an operand. It reads whole points
/// along any axis that is left out.
Dims pointsRead(OpOperand &use, const SymbolTable &symbols) {
  Operation *user = use.getOwner();
  if (auto assignment = dyn_cast<Assignment>(user))
    return Dims(dimsOf(assignment.stateIn(symbols).getType()));
  if (user->getNumResults() == 0)
    return {};
  ArrayRef<Dim> dims = dimsOf(user->getResult(0));
  if (auto shift = dyn_cast<ShiftOp>(user))
    return shiftedDims(dims, shift.getAxisAttr(), shift.getDistance());
  // An index may bring a picked axis back, at a location of its own.
  if (auto pick = dyn_cast<PickOp>(user); pick && &use == &pick.getInputMutable())
    return without(dims, pick.getAxes());
  if (auto interp = dyn_cast<InterpOp>(user); interp && &use == &interp.getInputMutable())
    return without(dims, interp.getAxes());
  return Dims(dims);
}

Type typeNeeded(OpOperand &use, const SymbolTable &symbols) {
  Dims context = pointsRead(use, symbols);
  Dims dims(dimsOf(use.get()));
  for (Dim &dim : dims)
    if (dim.points == Points::Either)
      dim.points = pointsAlong(context, dim.axis).value_or(Points::Whole);
  return valueType(elementOf(use.get()), dims);
}

struct ResolveLocations : impl::ResolveLocationsBase<ResolveLocations> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    // Going backwards, every user of an op is already decided.
    SmallVector<Operation *> ops = opsInOrder(getOperation());
    for (Operation *op : llvm::reverse(ops)) {
      if (op->getNumResults() != 1 || !isUndecided(op->getResult(0)))
        continue;
      OpBuilder builder(op);
      llvm::SmallDenseMap<Type, Value> clones;
      for (OpOperand &use : llvm::make_early_inc_range(op->getUses())) {
        Type type = typeNeeded(use, symbols);
        Value &clone = clones[type];
        if (!clone) {
          clone = builder.clone(*op)->getResult(0);
          clone.setType(type);
        }
        use.set(clone);
      }
      op->erase();
    }
    getOperation().walk([](BroadcastOp broadcast) {
      if (broadcast.getInput().getType() == broadcast.getType())
        replaceOp(broadcast, broadcast.getInput());
    });
  }
};

} // namespace
} // namespace fusion::field
