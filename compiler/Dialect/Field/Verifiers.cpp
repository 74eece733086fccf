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

bool isRealOrComplex(Value value) { return !isa<IntegerType>(elementOf(value)); }

/// Checks that the result has the input's axes, with `sources` replaced by `targets`.
template <class Op>
LogicalResult verifyFourierAxes(Op op) {
  ArrayRef<Dim> input = dimsOf(op.getInput());
  if (op.getSources().size() != op.getTargets().size() || !hasAxes(input, op.getSources()))
    return op.emitOpError("needs one target for each source axis of its input");
  if (without(input, op.getTargets()).size() != input.size())
    return op.emitOpError("has a target that its input has already");
  Dims dims = without(input, op.getSources());
  for (StringAttr axis : op.getTargets().template getAsRange<StringAttr>())
    dims.push_back({axis, Points::Whole});
  return expectType(op, elementOf(op.getResult()), dims);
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

LogicalResult RestoreOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return success(stateOf(*this, symbols) != nullptr);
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

LogicalResult LinkedShiftOp::verify() {
  ArrayRef<Dim> input = dimsOf(getInput());
  if (!pointsAlong(input, getAxisAttr()) || !pointsAlong(input, getPartnerAttr()) ||
      getHalves() % 2 != 0)
    return emitOpError("must move by whole steps, with both its axes in its input");
  std::optional<Dims> dims = merge(input, dimsOf(getTwist()));
  if (!dims || !elementOf(getTwist()).isInteger(64))
    return emitOpError("takes an i64 twist at the locations of its input");
  return expectType(*this, elementOf(getInput()), *dims);
}

LogicalResult FftOp::verify() {
  if (!isRealOrComplex(getInput()) || !isa<ComplexType>(elementOf(getResult())))
    return emitOpError("takes real or complex elements, and gives complex ones");
  for (StringAttr axis : getSources().getAsRange<StringAttr>())
    if (pointsAlong(dimsOf(getInput()), axis) == Points::Half)
      return emitOpError("takes whole points");
  return verifyFourierAxes(*this);
}

LogicalResult IfftOp::verify() {
  if (!isa<ComplexType>(elementOf(getInput())) || !isRealOrComplex(getResult()))
    return emitOpError("takes complex elements, and gives real or complex ones");
  return verifyFourierAxes(*this);
}

LogicalResult FilterOp::verify() {
  ArrayRef<Dim> input = dimsOf(getInput()), multiplier = dimsOf(getMultiplier());
  if (getAxes().size() != getModes().size() || !hasAxes(input, getAxes()) ||
      !hasAxes(multiplier, getModes()) ||
      without(multiplier, getAxes()).size() != multiplier.size())
    return emitOpError("needs a multiplier over the modes of the filtered axes of its input");
  std::optional<Dims> dims = merge(input, without(multiplier, getModes()));
  if (!dims || !isRealOrComplex(getInput()) || !isRealOrComplex(getMultiplier()))
    return emitOpError("takes real or complex operands at the same locations");
  return expectType(*this, elementOf(getInput()), *dims);
}

LogicalResult InterpOp::verify() {
  if (getAxes().size() != getPositions().size() || !hasAxes(dimsOf(getInput()), getAxes()) ||
      !isRealOrComplex(getInput()))
    return emitOpError("needs one position for each named axis of a real or complex input");
  std::optional<Dims> dims = without(dimsOf(getInput()), getAxes());
  for (Value position : getPositions()) {
    dims = merge(*dims, dimsOf(position));
    if (!dims || !elementOf(position).isF64())
      return emitOpError("takes f64 positions at the locations of its input");
  }
  return expectType(*this, elementOf(getInput()), *dims);
}

LogicalResult SolveOp::verify() {
  auto equations = getBody()->getOps<EquationOp>();
  if (equations.empty())
    return emitOpError("needs an equation");
  if (getLabels().size() != getSettings().size() ||
      getKept().has_value() != (getMethod() == Method::response))
    return emitOpError("has options that do not fit its method");
  for (Attribute kept : getKept() ? getKeptAttr().getValue() : ArrayRef<Attribute>())
    if (llvm::none_of(equations, [&](EquationOp op) { return op.getStateAttr() == kept; }))
      return emitOpError("keeps a state that is not an unknown");
  return success();
}

LogicalResult EquationOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyAssignment(*this, symbols);
}

} // namespace fusion::field
