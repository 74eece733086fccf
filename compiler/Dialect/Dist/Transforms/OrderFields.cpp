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

/// The axes that a decomposition splits, in its order, and then the others. Null unless that takes
/// a list of a few items from the end of a large field, and puts there an axis that is never split.
ArrayAttr splitAxesOutermost(field::StateOp state, ModuleOp module, const Axes &axes) {
  constexpr size_t fewestAxes = 4;
  ArrayAttr own = state.getOrder();
  if (own.size() < fewestAxes || !isSplitFirst(own.getValue().back(), own, module) ||
      axes.op(cast<StringAttr>(own.getValue().back())).getKind() != field::AxisKind::range)
    return {};
  SetVector<Attribute> order;
  for (auto layout : module.getOps<field::DecomposeOp>())
    order.insert_range(llvm::make_filter_range(
        layout.getAxes(), [&](Attribute axis) { return llvm::is_contained(own, axis); }));
  if (order.size() == own.size())
    return {};
  order.insert_range(own);
  return Builder(module).getArrayAttr(order.getArrayRef());
}

/// Gives a field the order of a model that has all its axes, unless that would reorder its rules.
void follow(field::StateOp state, ArrayAttr model) {
  const auto order = llvm::filter_to_vector(
      model, [&](Attribute axis) { return llvm::is_contained(state.getOrder(), axis); });
  const auto placeOf = [&](Attribute rule) {
    return llvm::find(order, cast<field::RuleAttr>(rule).getAxis());
  };
  if (order.size() != state.getOrder().size() || llvm::equal(order, state.getOrder()) ||
      !std::ranges::is_sorted(state.getRules(), {}, placeOf))
    return;
  state.setOrderAttr(Builder(state).getArrayAttr(order));
  explain(state, "'" + state.getSymName() + "' is stored with '" +
                     cast<StringAttr>(order.back()).getValue() +
                     "' innermost, and the axes that ranks split first outermost");
}

struct OrderFields : impl::OrderFieldsBase<OrderFields> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    const DenseSet<Attribute> passive = passiveAxes(module);
    const Axes axes(module);
    for (auto state : module.getOps<field::StateOp>()) {
      if (ArrayAttr model = passive.empty() ? splitAxesOutermost(state, module, axes) : nullptr)
        for (auto other : module.getOps<field::StateOp>())
          follow(other, model);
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
