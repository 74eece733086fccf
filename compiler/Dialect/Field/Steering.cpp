#include "Dialect/Field/Steering.h"

#include "Dialect/Field/Field.h"

namespace fusion::field {

static bool isArray(Type type) { return isa<ArrayType>(type); }

static bool steers(OpOperand &use) {
  if (auto filter = dyn_cast<FilterOp>(use.getOwner()))
    return &use == &filter.getMultiplierMutable();
  return isa<scf::IfOp, scf::ForOp, BreakUnlessOp>(use.getOwner());
}

bool hasTimeLoop(ModuleOp module) {
  const auto check = [](LoopOp loop) {
    return loop.getTime() ? WalkResult::interrupt() : WalkResult::advance();
  };
  return module.walk(check).wasInterrupted();
}

llvm::SetVector<Value> reachedByArrays(ModuleOp module) {
  llvm::SetVector<Value> reached;
  DenseMap<Attribute, SmallVector<Value>> scalarLoads;
  module.walk([&](Operation *op) {
    auto load = dyn_cast<LoadOp>(op);
    if (load && !isArray(load.getType()))
      scalarLoads[load.getStateAttr()].push_back(load);
    const bool isSource = isa<LoadOp, FftOp, IfftOp, FilterOp, InterpOp>(op);
    for (Value result : op->getResults())
      if (isArray(result.getType()) ? isSource : llvm::any_of(op->getOperandTypes(), isArray))
        reached.insert(result);
  });
  // A scalar unknown may be coupled to an array.
  module.walk([&](EquationOp equation) {
    reached.insert_range(scalarLoads.lookup(equation.getStateAttr()));
  });
  for (size_t next = 0; next < reached.size(); ++next)
    for (Operation *user : Value(reached[next]).getUsers()) {
      reached.insert_range(user->getResults());
      if (isa<StoreOp, RateOp>(user))
        reached.insert_range(scalarLoads.lookup(user->getAttr("state")));
      if (auto evolve = dyn_cast<EvolveOp>(user))
        for (auto rate : evolve.getOps<RateOp>())
          reached.insert_range(scalarLoads.lookup(rate.getStateAttr()));
    }
  return reached;
}

bool isSteeredByArrays(ModuleOp module) {
  return llvm::any_of(reachedByArrays(module),
                      [](Value value) { return llvm::any_of(value.getUses(), steers); });
}

} // namespace fusion::field
