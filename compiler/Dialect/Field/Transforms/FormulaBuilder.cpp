#include "Dialect/Field/Transforms/FormulaBuilder.h"

#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

Value FormulaBuilder::boolean(bool value) {
  return arith::ConstantOp::create(*this, getBoolAttr(value));
}

Value FormulaBuilder::integer(int64_t value) {
  return arith::ConstantOp::create(*this, getI64IntegerAttr(value));
}

Value FormulaBuilder::number(double value) {
  return arith::ConstantOp::create(*this, getF64FloatAttr(value));
}

Value FormulaBuilder::complexNumber(double real, double imaginary) {
  return complex::ConstantOp::create(*this, ComplexType::get(getF64Type()),
                                     getF64ArrayAttr({real, imaginary}));
}

Value FormulaBuilder::zero(Type element) {
  if (isa<ComplexType>(element))
    return complexNumber(0, 0);
  return arith::ConstantOp::create(*this, getZeroAttr(element));
}

Value FormulaBuilder::both(Value left, Value right) {
  if (!left || !right)
    return left ? left : right;
  return map(MapKind::logical_and, {left, right});
}

Value FormulaBuilder::zeroUnless(Value condition, Value value) {
  return condition ? map(MapKind::select, {condition, value, zero(elementOf(value))}) : value;
}

Value FormulaBuilder::where(Value condition, Value value) {
  if (!condition)
    return value;
  Value guards;
  Value others;
  for (Value term : andTerms(condition)) {
    Value &group = isGuard(term) ? guards : others;
    group = both(group, term);
  }
  return zeroUnless(guards, zeroUnless(others, value));
}

Value FormulaBuilder::interior(Dim dim, int64_t low, int64_t high) {
  Value lowWidth = integer(low);
  Value highWidth = integer(high);
  return InteriorOp::create(*this, valueType(getI1Type(), dim), lowWidth, highWidth);
}

Value FormulaBuilder::broadcast(Value input, ArrayRef<Dim> dims) {
  Type type = valueType(elementOf(input), dims);
  return type == input.getType() ? input : BroadcastOp::create(*this, type, input);
}

Value FormulaBuilder::shift(Value input, StringAttr axis, int64_t halves) {
  if (halves == 0 || !pointsAlong(dimsOf(input), axis))
    return input;
  Type type = valueType(elementOf(input), shiftedDims(dimsOf(input), axis, halves));
  return ShiftOp::create(*this, type, input, axis, getI64IntegerAttr(halves));
}

Value FormulaBuilder::pick(Value input, ArrayAttr axes, ValueRange indices) {
  SmallVector<Attribute> ownAxes;
  SmallVector<Value> ownIndices;
  Dims dims = without(dimsOf(input), axes);
  for (auto [axis, index] : llvm::zip(axes.getAsRange<StringAttr>(), indices)) {
    if (!pointsAlong(dimsOf(input), axis))
      continue;
    ownAxes.push_back(axis);
    ownIndices.push_back(index);
    std::optional<Dims> merged = merge(dims, dimsOf(index));
    if (!merged)
      llvm::report_fatal_error("an index mixes whole and half points");
    dims = *merged;
  }
  if (ownAxes.empty())
    return input;
  return PickOp::create(*this, valueType(elementOf(input), dims), input, getArrayAttr(ownAxes),
                        ownIndices);
}

Value FormulaBuilder::reduce(Combiner combiner, Value input, ArrayAttr axes) {
  SmallVector<Attribute> ownAxes;
  for (auto axis : axes.getAsRange<StringAttr>())
    if (pointsAlong(dimsOf(input), axis))
      ownAxes.push_back(axis);
  if (ownAxes.empty())
    return input;
  Type type = valueType(elementOf(input), without(dimsOf(input), axes));
  return ReduceOp::create(*this, type, combiner, input, getArrayAttr(ownAxes));
}

Value FormulaBuilder::load(StateOp state) {
  return LoadOp::create(*this, state.getType(), state.getSymName());
}

void FormulaBuilder::store(StateOp state, Value value) {
  StoreOp::create(*this, state.getSymName(), value, Value());
}

Value FormulaBuilder::offWalls(StateOp state, const SymbolTable &symbols) {
  Value inside;
  for (auto rule : state.getRules().getAsRange<RuleAttr>()) {
    Dim dim = dimAlong(dimsOf(state.getType()), rule.getAxis());
    bool low = rule.getLow() == RuleKind::dirichlet;
    bool high = rule.getHigh() == RuleKind::dirichlet;
    if ((low || high) && touchesWalls(dim, symbols))
      inside = both(inside, interior(dim, low, high));
  }
  return inside;
}

} // namespace fusion::field
