// Turns each shift along a linked axis into a periodic one, and picks at the join.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/Join.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_EXPANDLINKEDSHIFTS
#include "Dialect/Field/Passes.h.inc"

namespace {

constexpr int64_t mostPlanes = 4;

Value pickAlong(FormulaBuilder &builder, Value input, ArrayRef<Attribute> axes,
                ValueRange indices) {
  Value picked = builder.pick(input, builder.getArrayAttr(axes), indices);
  if (picked != input)
    picked.getDefiningOp()->setAttr("fusion.in_range", builder.getUnitAttr());
  return picked;
}

Value expand(LinkedShiftOp op, const SymbolTable &symbols) {
  FormulaBuilder builder(op);
  Join join(builder, op, symbols);
  const StringAttr line = join.line.axis, partner = join.partner.axis;
  const int64_t steps = op.getSteps();
  Value input = op.getInput();
  while (auto broadcast = input.getDefiningOp<BroadcastOp>())
    input = broadcast.getInput();
  Value here = join.indexAlong(join.line), result = builder.shift(input, line, 2 * steps);

  // Where a chain ends a point reads itself, so that nothing is fetched only to be dropped.
  const auto orOwn = [&](Value goesOn, Value index, Dim dim) {
    return builder.map(MapKind::select, {goesOn, index, join.indexAlong(dim)});
  };
  const bool varies = pointsAlong(dimsOf(input), partner).has_value();
  if (!varies || std::abs(steps) > mostPlanes) {
    Value position = join.moved(here, steps), index = join.partnerIndex(position);
    Value goesOn = join.isOnPartner(index);
    if (varies)
      result = pickAlong(builder, input, {line, partner},
                         {orOwn(goesOn, position, join.line), orOwn(goesOn, index, join.partner)});
    return builder.zeroUnless(goesOn, result);
  }
  for (int64_t depth = 0; depth < std::abs(steps); ++depth) {
    Value edge =
        steps > 0 ? join.moved(join.countAlong(join.line), -1 - depth) : builder.integer(depth);
    Value position = join.moved(edge, steps), index = join.partnerIndex(position);
    Value plane = pickAlong(builder, input, line, position);
    Value goesOn = join.isOnPartner(index);
    plane = pickAlong(builder, plane, partner, orOwn(goesOn, index, join.partner));
    plane = builder.zeroUnless(goesOn, plane);
    result = builder.map(MapKind::select, {builder.map(MapKind::eq, {here, edge}), plane, result});
  }
  return result;
}

struct ExpandLinkedShifts : impl::ExpandLinkedShiftsBase<ExpandLinkedShifts> {
  void runOnOperation() override {
    const SymbolTable symbols(getOperation());
    bool changed = false;
    for (Operation *op : opsInOrder(getOperation()))
      if (auto linked = dyn_cast<LinkedShiftOp>(op)) {
        Value result = expand(linked, symbols);
        replaceOp(op, FormulaBuilder(op).broadcast(result, dimsOf(linked)));
        changed = true;
      }
    if (changed)
      eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
