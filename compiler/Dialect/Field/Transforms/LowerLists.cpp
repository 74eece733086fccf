// Turns look-ups in literal lists into selects.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_LOWERLISTS
#include "Dialect/Field/Passes.h.inc"

namespace {

Value lookUp(ListItemOp op, ValueRange items) {
  FormulaBuilder builder(op);
  Type element = elementOf(op.getResult());
  Value found = items.empty() ? builder.zero(element) : builder.widen(items.front(), element);
  // Testing with >= also clamps the index.
  for (size_t i = 1; i < items.size(); ++i) {
    Value position = builder.integer(static_cast<int64_t>(i));
    Value reached = builder.map(MapKind::ge, {op.getIndex(), position});
    found = builder.map(MapKind::select, {reached, builder.widen(items[i], element), found});
  }
  return builder.broadcast(found, dimsOf(op.getResult()));
}

struct LowerLists : impl::LowerListsBase<LowerLists> {
  void runOnOperation() override {
    for (Operation *op : opsInOrder(getOperation())) {
      if (!isa<ListItemOp, ListCountOp>(op))
        continue;
      auto list = op->getOperand(0).getDefiningOp<ListOp>();
      if (!list)
        continue;
      if (auto item = dyn_cast<ListItemOp>(op))
        replaceOp(op, lookUp(item, list.getItems()));
      else
        replaceOp(op, FormulaBuilder(op).integer(list->getNumOperands()));
      if (list->use_empty())
        list.erase();
    }
  }
};

} // namespace
} // namespace fusion::field
