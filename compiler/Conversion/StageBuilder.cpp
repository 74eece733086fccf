#include "Conversion/StageBuilder.h"

namespace fusion {

using namespace dist;

StageBuilder::StageBuilder(Operation *before, ArrayRef<Dim> dims, const Holdings &holdings,
                           const Axes &axes)
    : builder(before), holdings(holdings), axes(axes) {
  stage = createStage(builder, before->getLoc(), dims, pack(builder.getContext(), axes.own(dims)));
  builder.setInsertionPointToEnd(stage.getBody());
}

MutableArrayRef<OpOperand> StageBuilder::evaluatedOperands(Operation *op) {
  return op->getOpOperands().drop_front(isa<field::PickOp>(op) ? 1 : 0);
}

Value StageBuilder::here(Value value) {
  if (field::dimsOf(value).empty())
    return value;
  // A work list, not recursion: a formula may be thousands of operations deep.
  Point root = {value.getAsOpaquePointer(), Offsets(field::dimsOf(value).size())};
  SmallVector<Point> pending = {root};
  while (!pending.empty()) {
    Point point = pending.back();
    Value next = Value::getFromOpaquePointer(point.first);
    if (known.contains(point)) {
      pending.pop_back();
    } else if (Value buffer = holdings.buffers.lookup(next)) {
      known[point] = read(buffer, next, point.second, builder.getArrayAttr({}), {});
    } else {
      SmallVector<Value> inputs;
      size_t waiting = pending.size();
      for (OpOperand &operand : evaluatedOperands(next.getDefiningOp())) {
        Value input = operand.get();
        if (!field::dimsOf(input).empty()) {
          Point needed = {input.getAsOpaquePointer(), operandOffsets(operand, point.second, axes)};
          if (auto found = known.find(needed); found != known.end())
            input = found->second;
          else
            pending.insert(pending.begin() + waiting, needed); // so that the first is made first
        }
        inputs.push_back(input);
      }
      if (pending.size() == waiting)
        known[point] = build(next, point.second, inputs);
    }
  }
  return known.at(root);
}

Value StageBuilder::read(Value buffer, Value value, ArrayRef<int64_t> offsets, ArrayAttr picked,
                         ValueRange indices) {
  auto stored = llvm::map_to_vector(storedDims(buffer), [&](Dim dim) {
    return offsets[positionOf(field::dimsOf(value), dim.axis)];
  });
  return ReadOp::create(builder, stage.getLoc(), field::elementOf(value), buffer, stored, picked,
                        indices, ValueRange());
}

Value StageBuilder::build(Value value, const Offsets &offsets, ValueRange inputs) {
  Operation *op = value.getDefiningOp();
  Location loc = op->getLoc();
  Type element = field::elementOf(value);
  Dim first = field::dimsOf(value).front();
  auto index = [&]() -> Value {
    return IndexOp::create(builder, loc, builder.getI64Type(), first.axis.getValue(), offsets[0]);
  };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<field::ShiftOp, field::BroadcastOp>([&](auto) { return inputs[0]; })
      .Case([&](field::MapOp map) {
        auto scalar = field::MapOp::create(builder, loc, element, map.getKind(), inputs);
        scalar->setDiscardableAttrs(map->getDiscardableAttrDictionary());
        scalar->removeAttr(storedAttrName);
        return scalar;
      })
      .Case([&](field::ProfileOp) { return index(); })
      .Case([&](field::InteriorOp) {
        using enum field::MapKind;
        OpBuilder outside(stage);
        Value end =
            field::createMap(outside, loc, sub, {createCount(outside, loc, first), inputs[1]});
        Value point = index();
        return field::createMap(builder, loc, logical_and,
                                {field::createMap(builder, loc, ge, {point, inputs[0]}),
                                 field::createMap(builder, loc, lt, {point, end})});
      })
      .Case([&](field::ListItemOp) {
        return field::ListItemOp::create(builder, loc, element, inputs[0], inputs[1]);
      })
      .Case([&](field::ReadAtOp at) {
        return InterpolateOp::create(builder, loc, element, holdings.sources.at(op),
                                     inputs.slice(2, at.getPositions().size()));
      })
      .Case([&](field::PickOp pick) {
        return read(holdings.sources.at(op), pick.getInput(),
                    operandOffsets(pick.getInputMutable(), offsets, axes), pick.getAxes(), inputs);
      })
      .Default([](Operation *other) -> Value {
        llvm::report_fatal_error("cannot inline " + other->getName().getStringRef());
      });
}

} // namespace fusion
