#include "Dialect/Field/Transforms/Join.h"

#include "Dialect/Field/Transforms/FaultSites.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

Join::Join(FormulaBuilder &builder, LinkedShiftOp op, const SymbolTable &symbols)
    : line(dimAlong(dimsOf(op), op.getAxisAttr())),
      partner(dimAlong(dimsOf(op), op.getPartnerAttr())), builder(builder), op(op),
      symbols(symbols) {}

Value Join::shift(Value value) {
  Value input = builder.broadcast(
      value, *merge(dimsOf(value), dimsOf(valueType(builder.getI1Type(), {line, partner}))));
  Type type = valueType(elementOf(input), *merge(dimsOf(input), dimsOf(op.getTwist())));
  return LinkedShiftOp::create(builder, type, input, op.getAxisAttr(), op.getHalvesAttr(),
                               op.getPartnerAttr(), op.getTwist());
}

Value Join::indexAlong(Dim dim) {
  return ProfileOp::create(builder, valueType(builder.getI64Type(), dim), Profile::index);
}

Value Join::countAlong(Dim dim) { return buildPointCount(builder, dim, symbols); }

Value Join::moved(Value position, int64_t steps) {
  return builder.map(MapKind::add, {position, builder.integer(steps)});
}

Value Join::partnerIndex(Value position) {
  Value turns = builder.map(MapKind::floor_div, {position, countAlong(line)});
  Value distance = builder.map(MapKind::mul, {turns, op.getTwist()});
  return builder.map(MapKind::add, {indexAlong(partner), distance});
}

Value Join::isOnPartner(Value index) {
  Value low = builder.map(MapKind::ge, {index, builder.integer(0)});
  return builder.both(low, builder.map(MapKind::lt, {index, countAlong(partner)}));
}

} // namespace fusion::field
