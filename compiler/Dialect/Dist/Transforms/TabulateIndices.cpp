#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Inlining.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::dist {

#define GEN_PASS_DEF_TABULATEINDICES
#include "Dialect/Dist/Passes.h.inc"

namespace {

class Tabulator {
public:
  Tabulator(func::FuncOp function, const Axes &axes, size_t largestRank)
      : axes(axes), largestRank(largestRank), start(function.getContext()) {
    for (Operation &op : function.front())
      if (!isa<field::DeclarationsOp>(op))
        changing.insert_range(field::statesStoredIn(&op));
    start.setInsertionPoint(
        &*llvm::find_if_not(function.front(), llvm::IsaPred<field::DeclarationsOp>));
  }

  /// Takes ops in order.
  void visit(Operation *op) {
    if (auto pick = dyn_cast<field::PickOp>(op); pick && suits(pick))
      return tabulate(pick);
    const auto isSteady = [&](Value value) { return steady.contains(value); };
    if (!isPointwise(op) || !llvm::all_of(op->getOperands(), isSteady))
      return;
    Value result = op->getResult(0);
    steady.insert(result);
    auto map = dyn_cast<field::MapOp>(op);
    if ((map && !field::dimsOf(result).empty() && costOf(map) >= dearCost) ||
        llvm::any_of(op->getOperands(), [&](Value value) { return dear.contains(value); }))
      dear.insert(result);
  }

private:
  /// Whether any rank, and a dry run, can evaluate an op anywhere from its operands alone.
  bool isPointwise(Operation *op) const {
    if (auto load = dyn_cast<field::LoadOp>(op))
      return field::dimsOf(load).empty() && !changing.contains(load.getStateAttr().getAttr());
    return isa<arith::ConstantOp, complex::ConstantOp, CountOp, field::PropertyOp, field::ProfileOp,
               field::InteriorOp, field::MapOp, field::BroadcastOp, field::ShiftOp, field::ListOp,
               field::ListCountOp, field::ListItemOp, field::TextOp, field::SameTextOp>(op);
  }

  bool suits(field::PickOp pick) const {
    const auto maySplit = [&](StringAttr axis) { return axes.maySplit(axis, pick); };
    if (isSlice(pick) || llvm::none_of(pick.getAxes().getAsRange<StringAttr>(), maySplit))
      return false;
    ArrayRef<int64_t> choices = axes.choices(field::dimsOf(pick.getInput())[0].axis);
    return llvm::all_of(pick.getIndices(), [&](Value index) {
      ArrayRef<Dim> dims = field::dimsOf(index);
      // A table as large as a field would cost more to read than a cheap formula to compute.
      const bool repays = dims.size() <= 1 || dims.size() < largestRank || dear.contains(index);
      // The gather will have a single layout for its source and its tables.
      return steady.contains(index) && repays &&
             (dims.empty() || axes.choices(dims[0].axis) == choices);
    });
  }

  void tabulate(field::PickOp pick) {
    Value model = *llvm::find_if(pick.getIndices(),
                                 [](Value index) { return !field::dimsOf(index).empty(); });
    for (OpOperand &index : pick.getIndicesMutable()) {
      Value table = copyToStart(index.get());
      if (field::dimsOf(table).empty())
        table = field::BroadcastOp::create(start, pick.getLoc(), model.getType(), table);
      table.getDefiningOp()->setAttr(storedAttrName, start.getUnitAttr());
      index.set(table);
    }
    pick->setAttr(steadyAttrName, start.getUnitAttr());
  }

  Value copyToStart(Value root) {
    // A work list, not recursion: a formula may be thousands of operations deep.
    for (SmallVector<Value> pending = {root}; !pending.empty();) {
      Value value = pending.back();
      const size_t waiting = pending.size();
      for (Value operand : value.getDefiningOp()->getOperands())
        if (!copies.contains(operand))
          pending.push_back(operand);
      if (pending.size() > waiting)
        continue;
      pending.pop_back();
      if (!copies.contains(value))
        start.clone(*value.getDefiningOp(), copies);
    }
    return copies.lookup(root);
  }

  const Axes &axes;
  size_t largestRank;
  OpBuilder start;
  DenseSet<StringAttr> changing; ///< The states that are stored after the declarations.
  DenseSet<Value> steady;
  DenseSet<Value> dear; ///< Those of them that take a division, or worse, at each point.
  IRMapping copies;
};

struct TabulateIndices : impl::TabulateIndicesBase<TabulateIndices> {
  void runOnOperation() override {
    const Axes axes(getOperation());
    size_t largestRank = 0;
    for (auto state : getOperation().getOps<field::StateOp>())
      largestRank = std::max(largestRank, state.getOrder().size());
    bool changed = false;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      Tabulator tabulator(function, axes, largestRank);
      for (Operation *op : field::opsInOrder(function)) {
        tabulator.visit(op);
        changed |= op->hasAttr(steadyAttrName);
      }
    }
    if (changed)
      field::eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::dist
