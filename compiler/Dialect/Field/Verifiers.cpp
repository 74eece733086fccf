// The verifiers of the `field` ops; that of `field.map` is with its signatures.
#include "Dialect/Field/Field.h"

namespace fusion::field {
namespace {

bool hasAxes(ArrayRef<Dim> dims, ArrayAttr axes) {
  return llvm::all_of(axes.getAsRange<StringAttr>(),
                      [&](StringAttr axis) { return pointsAlong(dims, axis).has_value(); });
}

LogicalResult expectType(Operation *op, Type element, ArrayRef<Dim> dims) {
  Type expected = valueType(element, dims);
  if (op->getResult(0).getType() != expected)
    return op->emitOpError("must give ") << expected;
  return success();
}

/// Whether a value can stand where `target` has its points.
bool fits(Value value, Type element, Type target) {
  return elementOf(value) == element && covers(dimsOf(target), dimsOf(value));
}

template <class Op>
StateOp stateOf(Op op, SymbolTableCollection &symbols) {
  auto state = symbols.lookupNearestSymbolFrom<StateOp>(op, op.getStateAttr());
  if (!state)
    op.emitOpError("names no state");
  return state;
}

template <class Op>
LogicalResult verifyAssignment(Op op, SymbolTableCollection &symbols) {
  StateOp state = stateOf(op, symbols);
  if (!state)
    return failure();
  if (!fits(op.getValue(), elementOf(state.getType()), state.getType()))
    return op.emitOpError("has a value that does not fit the state");
  if (op.getWhere() && !fits(op.getWhere(), IntegerType::get(op.getContext(), 1), state.getType()))
    return op.emitOpError("has a condition that does not fit the state");
  return success();
}

} // namespace

LogicalResult AxisOp::verify() {
  bool partnered =
      llvm::is_contained({AxisKind::modes, AxisKind::half_modes, AxisKind::linked}, getKind());
  if (partnered != getPartner().has_value())
    return emitOpError("has a partner if and only if it is a mode or linked axis");
  return success();
}

LogicalResult StateOp::verify() {
  ArrayRef<Dim> dims = dimsOf(getType());
  if (getOrder().size() != dims.size() || !without(dims, getOrder()).empty())
    return emitOpError("must order exactly its own axes");
  if (llvm::any_of(dims, [](Dim dim) { return dim.points == Points::Either; }))
    return emitOpError("must lie at whole or half points");
  for (auto rule : getRules().getAsRange<RuleAttr>())
    if (!pointsAlong(dims, rule.getAxis()))
      return emitOpError("has a rule along an axis that it lacks");
  return success();
}

LogicalResult OutputOp::verify() {
  if (getNames().size() != getOrders().size())
    return emitOpError("needs one list of axes for each item");
  return success();
}

LogicalResult DefineAxisOp::verify() {
  TypeRange types = getValues().getTypes();
  bool ended = types.size() == 3 && types[0].isF64() && types[1].isF64();
  if (types.empty() || ((ended || types.size() == 1) && types.back().isInteger(64)))
    return success();
  return emitOpError("takes (a, b, n), (n) or nothing");
}

LogicalResult LoadOp::verifySymbolUses(SymbolTableCollection &symbols) {
  StateOp state = stateOf(*this, symbols);
  if (state && state.getType() != getType())
    return emitOpError("must have the state's type");
  return success(state != nullptr);
}

LogicalResult StoreOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyAssignment(*this, symbols);
}

LogicalResult RateOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyAssignment(*this, symbols);
}

LogicalResult LoopOp::verify() {
  if (!llvm::hasSingleElement(getBody()->getOps<BreakUnlessOp>()))
    return emitOpError("needs exactly one way out");
  return success();
}

LogicalResult RecordOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto output = symbols.lookupNearestSymbolFrom<OutputOp>(*this, getOutputAttr());
  if (!output || output.getNames().size() != getItems().size())
    return emitOpError("must give one value for each item of an output");
  for (auto [item, order] : llvm::zip(getItems(), output.getOrders().getAsRange<ArrayAttr>()))
    if (order.size() != dimsOf(item).size() || !hasAxes(dimsOf(item), order))
      return emitOpError("has an item whose axes are not those of the output");
  return success();
}

LogicalResult ListItemOp::verify() {
  if (!elementOf(getIndex()).isInteger(64))
    return emitOpError("takes an i64 index");
  return expectType(*this, elementOf(getResult()), dimsOf(getIndex()));
}

LogicalResult ProfileOp::verify() {
  bool counts = getKind() == Profile::index || getKind() == Profile::mode;
  Type element = getType().getElement();
  if (getType().getDims().size() != 1 || !(counts ? element.isInteger(64) : element.isF64()))
    return emitOpError("must have one axis, and the element type of its kind");
  return success();
}

LogicalResult InteriorOp::verify() {
  if (getType().getDims().size() != 1 || !getType().getElement().isInteger(1))
    return emitOpError("must give bools along one axis");
  return success();
}

LogicalResult BroadcastOp::verify() {
  if (!fits(getInput(), getType().getElement(), getType()))
    return emitOpError("may only add axes and fix locations");
  return success();
}

LogicalResult BoundaryOp::verifySymbolUses(SymbolTableCollection &symbols) {
  StateOp state = stateOf(*this, symbols);
  if (!state)
    return failure();
  auto load = getInput().getDefiningOp<LoadOp>();
  if (!load || load.getState() != getState())
    return emitOpError("must extend a load of its state");
  if (getGivens().size() != 2 * state.getRules().size())
    return emitOpError("needs two values for each rule");
  for (Value given : getGivens())
    if (!fits(given, getType().getElement(), getType()))
      return emitOpError("has a value that does not fit the state");
  return success();
}

LogicalResult ShiftOp::verify() {
  if (!pointsAlong(dimsOf(getInput()), getAxisAttr()))
    return emitOpError("must be along an axis of its input");
  Dims dims(dimsOf(getInput()));
  for (Dim &dim : dims)
    if (dim.axis == getAxisAttr())
      dim.points = shifted(dim.points, getDistance());
  return expectType(*this, elementOf(getInput()), dims);
}

LogicalResult PickOp::verify() {
  if (getAxes().size() != getIndices().size() || !hasAxes(dimsOf(getInput()), getAxes()))
    return emitOpError("needs one index for each picked axis of its input");
  std::optional<Dims> dims = without(dimsOf(getInput()), getAxes());
  for (Value index : getIndices()) {
    dims = merge(*dims, dimsOf(index));
    if (!dims || !elementOf(index).isInteger(64))
      return emitOpError("takes i64 indices at the locations of its input");
  }
  return expectType(*this, elementOf(getInput()), *dims);
}

LogicalResult ReduceOp::verify() {
  if (getAxes().empty() || !hasAxes(dimsOf(getInput()), getAxes()))
    return emitOpError("must be over axes of its input");
  Type element = elementOf(getInput());
  if (getCombiner() == Combiner::sum ? element.isInteger(1) : isa<ComplexType>(element))
    return emitOpError("cannot combine such elements");
  return expectType(*this, element, without(dimsOf(getInput()), getAxes()));
}

LogicalResult CumsumOp::verify() {
  if (!pointsAlong(dimsOf(getInput()), getAxisAttr()) || elementOf(getInput()).isInteger(1))
    return emitOpError("must add numbers along an axis of its input");
  return success();
}

} // namespace fusion::field
