#include "Dialect/Dist/Advection.h"
#include "Dialect/Dist/Axes.h"
#include "Dialect/Dist/Passes.h"

#include "llvm/ADT/SetOperations.h"

namespace fusion::dist {

#define GEN_PASS_DEF_ORDERFIELDS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// The axes that advected arrays have, and that none is advected along.
DenseSet<Attribute> passiveAxes(ModuleOp module) {
  DenseSet<Attribute> held, active;
  module.walk([&](Operation *op) {
    if (ArrayAttr along = advectedAxes(op)) {
      active.insert_range(along);
      for (Dim dim : field::dimsOf(op->getResult(0)))
        held.insert(dim.axis);
    }
  });
  return llvm::set_difference(held, active);
}

/// Whether it is the first choice of each decomposition that names any of a field's axes.
bool isSplitFirst(Attribute axis, ArrayAttr order, ModuleOp module) {
  bool found = false;
  for (auto layout : module.getOps<field::DecomposeOp>()) {
    if (llvm::none_of(layout.getAxes(), [&](Attribute a) { return llvm::is_contained(order, a); }))
      continue;
    if (layout.getAxes()[0] != axis)
      return false;
    found = true;
  }
  return found;
}

struct OrderFields : impl::OrderFieldsBase<OrderFields> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    const DenseSet<Attribute> passive = passiveAxes(module);
    for (auto state : module.getOps<field::StateOp>()) {
      SmallVector<Attribute> order(state.getOrder().getValue());
      if (order.size() < 3 || !passive.contains(order.back()) ||
          !isSplitFirst(order.back(), state.getOrder(), module))
        continue;
      auto last = cast<StringAttr>(order.back());
      if (ruleAlong(state.getRules(), last))
        continue;
      std::ranges::rotate(order, order.end() - 1);
      state.setOrderAttr(Builder(module).getArrayAttr(order));
      explain(state, "'" + state.getSymName() + "' is stored with '" + last.getValue() +
                         "' outermost, since ranks split that first");
    }
  }
};

} // namespace
} // namespace fusion::dist
