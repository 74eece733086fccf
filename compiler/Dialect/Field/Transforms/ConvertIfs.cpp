// Turns branches of pointwise stores into stores with a condition.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_CONVERTIFS
#include "Dialect/Field/Passes.h.inc"

namespace {

bool isPointwise(Operation &op, const SymbolTable &symbols) {
  if (auto store = dyn_cast<StoreOp>(op))
    return isa<ArrayType>(symbols.lookup<StateOp>(store.getState()).getType());
  return isa<LoadOp, MapOp, BroadcastOp, ProfileOp, InteriorOp, PropertyOp, TextOp, SameTextOp,
             ListCountOp, ListItemOp, arith::ConstantOp, complex::ConstantOp, scf::YieldOp>(op);
}

void moveOut(Block &body, scf::IfOp branch, Value condition) {
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator())) {
    op.moveBefore(branch);
    if (auto store = dyn_cast<StoreOp>(op))
      store.getWhereMutable().assign(FormulaBuilder(store).both(store.getWhere(), condition));
  }
}

struct ConvertIfs : impl::ConvertIfsBase<ConvertIfs> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    // Inner branches come first, so that a whole `else if` chain converts.
    getOperation().walk([&](scf::IfOp branch) {
      for (Region &region : branch->getRegions())
        if (!llvm::all_of(region.getOps(), [&](Operation &op) { return isPointwise(op, symbols); }))
          return;
      explain(branch, "this 'if' became a condition on its assignments, so that they can share a "
                      "sweep with their neighbours");
      Value condition = branch.getCondition();
      moveOut(*branch.thenBlock(), branch, condition);
      if (Block *otherwise = branch.elseBlock())
        moveOut(*otherwise, branch, FormulaBuilder(branch).map(MapKind::logical_not, condition));
      branch.erase();
    });
  }
};

} // namespace
} // namespace fusion::field
