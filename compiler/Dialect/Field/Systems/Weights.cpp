#include "Dialect/Field/Systems/Weights.h"

#include "Dialect/Field/Transforms/FaultSites.h"
#include "Dialect/Field/Transforms/Join.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

Value Weights::once(SmallVector<const void *> key, function_ref<Value()> build) {
  Value &known = built[std::move(key)];
  return known ? known : known = build();
}

Value Weights::number(double value) {
  return once({builder.getF64FloatAttr(value).getAsOpaquePointer()},
              [&] { return builder.number(value); });
}

Value Weights::widen(Value value, Type element) {
  return once({element.getAsOpaquePointer(), value.getAsOpaquePointer()},
              [&] { return builder.widen(value, element); });
}

Value Weights::map(MapKind kind, SmallVector<Value> operands) {
  auto numbers = MutableArrayRef(operands).take_back(2);
  Type widest = elementOf(numbers[elementOf(numbers[0]).isF64() ? 1 : 0]);
  for (Value &operand : numbers)
    operand = widen(operand, widest);
  SmallVector<const void *> key{MapKindAttr::get(builder.getContext(), kind).getAsOpaquePointer()};
  for (Value operand : operands)
    key.push_back(operand.getAsOpaquePointer());
  return once(key, [&] { return builder.map(kind, operands); });
}

Weight Weights::of(Value known) {
  known = narrowest(known);
  if (std::optional<double> literal = realLiteral(known))
    return {*literal, {}};
  if (isa<IntegerType>(elementOf(known)))
    return {1, widen(known, builder.getF64Type())};

  // A mean or integral along a periodic axis must not seem to vary along it.
  auto profile = known.getDefiningOp<ProfileOp>();
  if (!profile || !symbols.lookup<AxisOp>(dimsOf(known)[0].axis).wraps())
    return {1, known};
  Dim dim = dimsOf(known)[0];
  if (profile.getKind() == Profile::mean_weight)
    return divide({}, sum({}, dim));
  if (profile.getKind() == Profile::weight)
    return {1, once({dim.axis.getAsOpaquePointer()}, [&]() -> Value {
              return PropertyOp::create(builder, builder.getF64Type(), Property::spacing, dim.axis);
            })};
  return {1, known};
}

Value Weights::valueOf(Weight weight) {
  if (!weight.factor || weight.scale == 0)
    return number(weight.scale);
  return weight.scale == 1 ? weight.factor
                           : map(MapKind::mul, {number(weight.scale), weight.factor});
}

Weight Weights::add(Weight left, Weight right) {
  if (left.factor == right.factor)
    return {left.scale + right.scale, left.factor};
  if (std::abs(left.scale) != std::abs(right.scale))
    return {1, map(MapKind::add, {valueOf(left), valueOf(right)})};
  return {left.scale, map(left.scale == right.scale ? MapKind::add : MapKind::sub,
                          {valueOf({1, left.factor}), valueOf({1, right.factor})})};
}

Weight Weights::multiply(Weight left, Weight right) {
  double scale = left.scale * right.scale;
  if (!left.factor || !right.factor)
    return {scale, left.factor ? left.factor : right.factor};
  return {scale, map(MapKind::mul, {left.factor, right.factor})};
}

Weight Weights::divide(Weight left, Weight right) {
  double scale = left.scale / right.scale;
  if (!right.factor)
    return {scale, left.factor};
  // All the terms share the reciprocal, which often has fewer axes than they.
  return multiply({scale, left.factor}, {1, map(MapKind::div, {number(1), right.factor})});
}

Weight Weights::select(Value condition, Weight ifTrue, Weight ifFalse) {
  condition = narrowest(condition);
  if (std::optional<int64_t> holds = constantInteger(condition))
    return *holds ? ifTrue : ifFalse;
  if (ifTrue.scale == ifFalse.scale && ifTrue.factor == ifFalse.factor)
    return ifTrue;
  return {1, map(MapKind::select, {condition, valueOf(ifTrue), valueOf(ifFalse)})};
}

Value Weights::shift(Value value, StringAttr axis, int64_t halves) {
  return once({axis.getAsOpaquePointer(), builder.getI64IntegerAttr(halves).getAsOpaquePointer(),
               value.getAsOpaquePointer()},
              [&] { return builder.shift(value, axis, halves); });
}

Weight Weights::shift(Weight weight, StringAttr axis, int64_t halves) {
  return {weight.scale, weight.factor ? shift(weight.factor, axis, halves) : Value()};
}

Weight Weights::shift(Weight weight, LinkedShiftOp op) {
  Value factor = valueOf({1, weight.factor});
  return {weight.scale,
          once({op.getAxisAttr().getAsOpaquePointer(), op.getHalvesAttr().getAsOpaquePointer(),
                factor.getAsOpaquePointer(), op.getTwist().getAsOpaquePointer()},
               [&] { return Join(builder, op, symbols).shift(factor); })};
}

SmallVector<Value> Weights::indicesFor(LinkedShiftOp op, int64_t steps) {
  Join join(builder, op, symbols);
  Value position = join.moved(join.indexAlong(join.line), steps);
  return {position, join.partnerIndex(position), op.getTwist()};
}

Weight Weights::sum(Weight weight, Dim dim) {
  if (weight.factor && pointsAlong(dimsOf(weight.factor), dim.axis))
    return {weight.scale,
            builder.reduce(Combiner::sum, weight.factor, builder.getArrayAttr(dim.axis))};
  Value count = once({valueType(builder.getI64Type(), dim).getAsOpaquePointer()},
                     [&] { return buildPointCount(builder, dim, symbols); });
  return multiply(weight, of(count));
}

Weight Weights::pick(Weight weight, ArrayAttr axes, ValueRange indices) {
  return {weight.scale, weight.factor ? builder.pick(weight.factor, axes, indices) : Value()};
}

} // namespace fusion::field
