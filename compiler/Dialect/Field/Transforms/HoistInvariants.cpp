// Moves what does not change in a loop to before it.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/Invariance.h"
#include "Dialect/Field/Transforms/Support.h"
#include "Dialect/Field/UserName.h"

namespace fusion::field {

#define GEN_PASS_DEF_HOISTINVARIANTS
#include "Dialect/Field/Passes.h.inc"

namespace {

class Hoister {
public:
  explicit Hoister(ModuleOp module) : invariance(module) {}

  /// `reporting` says that the block is in a branch that changes no state.
  void visit(Block &block, bool reporting) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (isFormula(&op) || isa<LoadOp>(op)) {
        hoist(&op, reporting);
        continue;
      }
      bool reports = reporting || (!loops.empty() && onlyReports(&op));
      if (isLoop(&op))
        loops.push_back(&op);
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          visit(inner, reports);
      if (isLoop(&op))
        loops.pop_back();
    }
  }

  /// Names the arrays that the loops now get ready-made.
  void explainResults() {
    for (auto [op, loop] : moved) {
      auto usedInLoop = [loop = loop](Operation *user) { return loop->isAncestor(user); };
      if (isa<LoadOp, BoundaryOp, BroadcastOp, ShiftOp, ProfileOp, InteriorOp>(op) ||
          (dimsOf(op->getResult(0)).empty() && !isa<ReduceOp>(op)) ||
          llvm::none_of(op->getUsers(), usedInLoop))
        continue;
      auto name = userNameOf(op);
      std::string subject = name ? "'" + name.str() + "'" : "a part of this formula";
      explain(op, subject + " does not change in the loop, and was moved before it");
    }
  }

private:
  void hoist(Operation *op, bool reporting) {
    Value result = op->getResult(0);
    unsigned level = invariance.levelOf(result);
    if (level >= loops.size())
      return;
    Operation *loop = loops[level];
    // A large array stays with its occasional user. The copy outside serves only the reductions
    // and picks that make something small of it, and is dead if there are none.
    if (reporting && dimsOf(result).size() > 1 && !isa<LoadOp>(op)) {
      OpBuilder(loop).clone(*op, copies);
      return;
    }
    op->moveBefore(loop);
    for (OpOperand &operand : op->getOpOperands())
      operand.set(copies.lookupOrDefault(operand.get()));
    moved.emplace_back(op, loop);
  }

  Invariance invariance;
  SmallVector<Operation *> loops; ///< Around the block being visited, outermost first.
  IRMapping copies;
  SmallVector<std::pair<Operation *, Operation *>> moved;
};

struct HoistInvariants : impl::HoistInvariantsBase<HoistInvariants> {
  void runOnOperation() override {
    Hoister hoister(getOperation());
    hoister.visit(*getOperation().getBody(), false);
    hoister.explainResults();
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
