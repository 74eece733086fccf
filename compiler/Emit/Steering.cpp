#include "Emit/Steering.h"

#include "Dialect/Field/Field.h"

namespace fusion::emit {

static bool isArray(Type type) { return isa<field::ArrayType>(type); }

static bool steers(OpOperand &use) {
  if (auto filter = dyn_cast<field::FilterOp>(use.getOwner()))
    return &use == &filter.getMultiplierMutable();
  return isa<scf::IfOp, scf::ForOp, field::BreakUnlessOp>(use.getOwner());
}

bool isSteeredByArrays(ModuleOp module) {
  llvm::SetVector<Value> reached;
  DenseMap<Attribute, SmallVector<Value>> scalarLoads;
  module.walk([&](Operation *op) {
    auto load = dyn_cast<field::LoadOp>(op);
    if (load && !isArray(load.getType()))
      scalarLoads[load.getStateAttr()].push_back(load);
    const bool isSource =
        isa<field::LoadOp, field::FftOp, field::IfftOp, field::FilterOp, field::InterpOp>(op);
    for (Value result : op->getResults())
      if (isArray(result.getType()) ? isSource : llvm::any_of(op->getOperandTypes(), isArray))
        reached.insert(result);
  });
  // A scalar unknown may be coupled to an array.
  module.walk([&](field::EquationOp equation) {
    reached.insert_range(scalarLoads.lookup(equation.getStateAttr()));
  });
  for (size_t next = 0; next < reached.size(); ++next)
    for (OpOperand &use : Value(reached[next]).getUses()) {
      if (steers(use))
        return true;
      Operation *user = use.getOwner();
      reached.insert_range(user->getResults());
      if (isa<field::StoreOp, field::RateOp>(user))
        reached.insert_range(scalarLoads.lookup(user->getAttr("state")));
      if (auto evolve = dyn_cast<field::EvolveOp>(user))
        for (auto rate : evolve.getOps<field::RateOp>())
          reached.insert_range(scalarLoads.lookup(rate.getStateAttr()));
    }
  return false;
}

} // namespace fusion::emit
