#include "Dialect/Field/Transforms/Recorder.h"

namespace fusion::field {

std::string itemName(StateOp state) {
  return (state.getRole() == Role::field ? "field." : "") + state.getSymName().str();
}

Value Recorder::clock(FormulaBuilder &builder, StringRef name, Type type) const {
  auto state = symbols.lookup<StateOp>(name);
  return state ? builder.load(state) : builder.zero(type);
}

Value Recorder::step(FormulaBuilder &builder) const {
  return clock(builder, stepName, builder.getI64Type());
}

StateOp Recorder::declareScalar(StringRef name, Type type) {
  OpBuilder top(entry);
  auto state = StateOp::create(top, entry.getLoc(), name, Role::scratch, type, top.getArrayAttr({}),
                               top.getArrayAttr({}));
  symbols.insert(state);
  return state;
}

RecordItem Recorder::itemOf(FormulaBuilder &builder, StateOp state, LoadOp load) const {
  Value inside = builder.offWalls(state, symbols);
  return {itemName(state), state.getOrder(),
          builder.zeroUnless(inside, load ? load.getResult() : builder.load(state))};
}

RecordOp Recorder::record(FormulaBuilder &builder, StringRef file, ArrayRef<RecordItem> items) {
  SmallVector<StringRef> names;
  SmallVector<Attribute> orders;
  SmallVector<Value> values;
  for (const RecordItem &item : items) {
    names.push_back(item.name);
    orders.push_back(item.order);
    values.push_back(item.value);
  }
  OpBuilder top(entry);
  StringAttr output = symbols.insert(OutputOp::create(
      top, builder.getLoc(), file, file, top.getStrArrayAttr(names), top.getArrayAttr(orders)));
  Value now = step(builder);
  return RecordOp::create(builder, output.getValue(), now,
                          clock(builder, timeName, builder.getF64Type()), values);
}

} // namespace fusion::field
