#include "Dialect/Dist/Axes.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Dist/TimeRoles.h"

namespace fusion::dist {

#define GEN_PASS_DEF_TILETIME
#include "Dialect/Dist/Passes.h.inc"

namespace {

class Rewriter {
public:
  Rewriter(field::LoopOp loop, const TimeRoles &roles, SymbolTable &symbols)
      : loop(loop), roles(roles), symbols(symbols) {}

  void run() {
    for (auto [op, role] : roles.all())
      if (role == TimeRole::tiled || role == TimeRole::probe)
        op->setAttr(deferredAttrName, UnitAttr::get(op->getContext()));
    for (Block *block : roles.blocks())
      rewrite(*block);
    loop.walk([&](LaterOp later) { passValuesOn(later); });

    SweepOp model = roles.model();
    OpBuilder builder(loop);
    auto tiling = TileTimeOp::create(builder, loop.getLoc(), model.getFirstStage().getAxes(),
                                     roles.bytes(), roles.feeders());
    copyLayout(model, tiling);
    builder.setInsertionPointAfter(loop);
    CatchUpOp::create(builder, loop.getLoc(), false);
  }

private:
  void rewrite(Block &block) {
    LaterOp later;
    for (Operation &op : llvm::make_early_inc_range(block)) {
      const TimeRole role = roles.of(&op);
      OpBuilder builder(&op);
      if (role == TimeRole::follower) {
        if (!later) {
          later = LaterOp::create(builder, op.getLoc());
          later.getRegion().emplaceBlock();
        }
        op.moveBefore(later.getBody(), later.getBody()->end());
      } else if (later && role == TimeRole::free && (isPure(&op) || isa<field::LoadOp>(op)) &&
                 op.getNumRegions() == 0 && !op.hasTrait<OpTrait::IsTerminator>()) {
        op.moveBefore(later);
      } else {
        later = nullptr;
      }
      if (role == TimeRole::barrier)
        catchUpFor(&op);
    }
    if (auto own = dyn_cast<field::LoopOp>(block.getParentOp())) {
      auto builder = OpBuilder::atBlockEnd(&block);
      CatchUpOp::create(builder, own.getLoc(), true);
    }
  }

  static void catchUpFor(Operation *op) {
    OpBuilder builder(op);
    if (!isa<scf::IfOp>(op)) {
      CatchUpOp::create(builder, op->getLoc(), false);
      return;
    }
    for (Region &branch : op->getRegions())
      if (!branch.empty() && !branch.front().without_terminator().empty()) {
        builder.setInsertionPointToStart(&branch.front());
        CatchUpOp::create(builder, op->getLoc(), false);
      }
  }

  /// A value that leaves a `dist.later` goes through a state.
  void passValuesOn(LaterOp maker) {
    for (Operation &op : llvm::make_early_inc_range(*maker.getBody()))
      for (Value value : op.getResults())
        for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
          if (maker->isAncestor(use.getOwner()))
            continue;
          OpBuilder builder(statementAround(use.getOwner()));
          use.set(field::LoadOp::create(builder, value.getLoc(), value.getType(), stateFor(value)));
        }
  }

  static Operation *statementAround(Operation *op) {
    while (!isa<LaterOp, scf::IfOp, field::LoopOp>(op->getParentOp()))
      op = op->getParentOp();
    return op;
  }

  StringAttr stateFor(Value value) {
    StringAttr &name = states[value];
    if (name)
      return name;
    OpBuilder builder(loop->getParentOfType<func::FuncOp>());
    name = symbols.insert(field::StateOp::create(
        builder, value.getLoc(), "fusion.passed", field::Role::scratch, value.getType(),
        builder.getArrayAttr({}), builder.getArrayAttr({})));
    builder.setInsertionPointAfterValue(value);
    field::StoreOp::create(builder, value.getLoc(), name.getValue(), value, nullptr);
    return name;
  }

  field::LoopOp loop;
  const TimeRoles &roles;
  SymbolTable &symbols;
  DenseMap<Value, StringAttr> states;
};

struct TileTime : impl::TileTimeBase<TileTime> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SmallVector<field::LoopOp> loops;
    getOperation().walk([&](field::LoopOp loop) {
      if (loop.getTime())
        loops.push_back(loop);
    });
    for (field::LoopOp loop : loops) {
      const TimeRoles roles(loop);
      if (!roles.obstacle().empty()) {
        explain(loop, "not tiled across time steps, since " + roles.obstacle());
        continue;
      }
      explain(loop, "tiled across time steps, if its arrays do not fit in the caches");
      for (auto [op, role] : roles.all())
        if (role == TimeRole::probe)
          explain(op, "the slice is copied as the tiles pass it, and used after them");
      Rewriter(loop, roles, symbols).run();
    }
  }
};

} // namespace
} // namespace fusion::dist
