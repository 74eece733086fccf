#include "Dialect/Field/Transforms/FaultShadows.h"

#include "Dialect/Field/Transforms/FaultSites.h"
#include "Dialect/Field/Transforms/Join.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {
namespace {

/// A width for `field.interior` that leaves one side open, however far a shift reaches.
constexpr int64_t openSide = -(int64_t{1} << 30);

/// Ties a shadow to its value's locations, before an op that would take `either` as whole points.
Value settle(FormulaBuilder &builder, Value shadow, ArrayRef<Dim> dims) {
  Dims own;
  for (Dim dim : dimsOf(shadow))
    own.push_back(dimAlong(dims, dim.axis));
  return builder.broadcast(shadow, own);
}

Value chooseShadow(FormulaBuilder &builder, Value condition, Value ifTrue, Value ifFalse) {
  if (ifTrue == ifFalse)
    return ifTrue;
  return builder.map(MapKind::select, {condition, ifTrue ? ifTrue : builder.integer(0),
                                       ifFalse ? ifFalse : builder.integer(0)});
}

Value spreadThroughCumsum(FormulaBuilder &builder, CumsumOp cumsum, Value shadow) {
  if (!pointsAlong(dimsOf(shadow), cumsum.getAxisAttr()))
    return shadow;
  // Codes cannot be added, so count the faults so far, and name the line's worst.
  shadow = settle(builder, shadow, dimsOf(cumsum.getInput()));
  Value faulty = builder.map(MapKind::ne, {shadow, builder.integer(0)});
  Value count = CumsumOp::create(builder, shadow.getType(),
                                 builder.widen(faulty, builder.getI64Type()), cumsum.getAxisAttr());
  Value reached = builder.map(MapKind::ne, {count, builder.integer(0)});
  return builder.zeroUnless(
      reached, builder.reduce(Combiner::max, shadow, builder.getArrayAttr(cumsum.getAxisAttr())));
}

/// A fault in a param's default does not count if the user gave it another value.
Value holdsDefault(FormulaBuilder &builder, ParamOp param) {
  Value value = param.getResult();
  Value same = builder.map(MapKind::eq, {value, param.getFallback()});
  return builder.map(MapKind::logical_or, {same, builder.map(MapKind::ne, {value, value})});
}

/// Gives each ghost point the shadow of the point that it mirrors.
Value mirrorShadow(FormulaBuilder &builder, Value shadow, Dim dim, const SymbolTable &symbols) {
  int64_t gap = touchesWalls(dim, symbols) ? 0 : 1;
  Value index = ProfileOp::create(builder, valueType(builder.getI64Type(), dim), Profile::index);
  Value count = buildPointCount(builder, dim, symbols);
  Value twiceHigh = builder.map(
      MapKind::add, {builder.map(MapKind::add, {count, count}), builder.integer(gap - 2)});
  Value pastLow = builder.map(MapKind::sub, {builder.integer(-gap), index});
  Value pastHigh = builder.map(MapKind::sub, {twiceHigh, index});
  Value image = builder.map(MapKind::min, {builder.map(MapKind::max, {index, pastLow}), pastHigh});
  return builder.pick(shadow, builder.getArrayAttr(dim.axis), image);
}

Value spreadThroughBoundary(FormulaBuilder &builder, BoundaryOp boundary, ArrayRef<Value> givens,
                            const SymbolTable &symbols) {
  ArrayRef<Dim> dims = dimsOf(boundary.getResult());
  auto state = symbols.lookup<StateOp>(boundary.getState());
  Value shadow;
  for (auto [number, rule] : llvm::enumerate(state.getRules().getAsRange<RuleAttr>())) {
    Dim dim = dimAlong(dims, rule.getAxis());
    if (shadow && pointsAlong(dimsOf(shadow), dim.axis))
      shadow = mirrorShadow(builder, settle(builder, shadow, dims), dim, symbols);
    for (bool high : {false, true}) {
      Value given = givens[2 * number + high];
      if (!given && !shadow)
        continue;
      RuleKind kind = high ? rule.getHigh() : rule.getLow();
      auto within = [&](int64_t width) {
        return builder.interior(dim, high ? openSide : width, high ? width : openSide);
      };
      Value ghost = kind == RuleKind::value ? given : joinShadows(builder, shadow, given);
      if (kind == RuleKind::dirichlet && touchesWalls(dim, symbols))
        shadow = chooseShadow(builder, within(1), shadow, given);
      shadow = chooseShadow(builder, within(0), shadow, ghost);
    }
  }
  return shadow;
}

} // namespace

Value joinShadows(FormulaBuilder &builder, Value left, Value right) {
  if (!left || !right || left == right)
    return left ? left : right;
  return builder.map(MapKind::max, {left, right});
}

Value maskShadow(FormulaBuilder &builder, Value condition, Value shadow) {
  return shadow ? builder.zeroUnless(condition, shadow) : Value();
}

Value worstFault(FormulaBuilder &builder, Value shadow, ArrayRef<Dim> dims) {
  if (!shadow)
    return {};
  auto axes = llvm::map_to_vector(dims, [](Dim dim) -> Attribute { return dim.axis; });
  return builder.reduce(Combiner::max, settle(builder, shadow, dims), builder.getArrayAttr(axes));
}

Value spreadShadows(FormulaBuilder &builder, Operation *op, ArrayRef<Value> operandShadows,
                    const SymbolTable &symbols) {
  if (llvm::all_of(operandShadows, [](Value shadow) { return !shadow; }))
    return {};
  Value shadow = operandShadows.front();
  ArrayRef<Value> others = operandShadows.drop_front();
  ArrayRef<Dim> inputDims = dimsOf(op->getOperand(0));

  if (auto boundary = dyn_cast<BoundaryOp>(op))
    return spreadThroughBoundary(builder, boundary, others, symbols);
  if (auto param = dyn_cast<ParamOp>(op); param && isScalar(param.getType()))
    return builder.zeroUnless(holdsDefault(builder, param), shadow);
  if (auto cumsum = dyn_cast<CumsumOp>(op))
    return spreadThroughCumsum(builder, cumsum, shadow);
  if (auto shift = dyn_cast<ShiftOp>(op))
    return builder.shift(shadow, shift.getAxisAttr(), shift.getDistance());
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return builder.reduce(Combiner::max, settle(builder, shadow, inputDims), reduce.getAxes());
  // A fault anywhere on a line reaches all of its transform.
  auto worstAlong = [&](unsigned operand, ArrayAttr axes) {
    Value own = operandShadows[operand];
    ArrayRef<Dim> dims = dimsOf(op->getOperand(operand));
    return own ? builder.reduce(Combiner::max, settle(builder, own, dims), axes) : Value();
  };
  if (isa<FftOp, IfftOp>(op))
    return worstAlong(0, op->getAttrOfType<ArrayAttr>("sources"));
  if (auto filter = dyn_cast<FilterOp>(op))
    return joinShadows(builder, worstAlong(0, filter.getAxes()), worstAlong(1, filter.getModes()));
  if (auto interp = dyn_cast<InterpOp>(op)) {
    shadow = joinShadows(builder, shadow, worstAlong(1, interp.getAxes()));
    others = others.drop_front();
  }
  if (auto linked = dyn_cast<LinkedShiftOp>(op); linked && shadow)
    shadow = Join(builder, linked, symbols).shift(shadow);
  if (mapOfKind(op->getResult(0), MapKind::select))
    return joinShadows(builder, shadow,
                       chooseShadow(builder, op->getOperand(0), others[0], others[1]));
  if (auto pick = dyn_cast<PickOp>(op); pick && shadow)
    shadow = builder.pick(settle(builder, shadow, inputDims), pick.getAxes(), pick.getIndices());
  for (Value other : others)
    shadow = joinShadows(builder, shadow, other);
  return shadow;
}

} // namespace fusion::field
