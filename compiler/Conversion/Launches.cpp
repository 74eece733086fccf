#include "Conversion/Launches.h"

#include "Conversion/KernelArguments.h"
#include "Dialect/Dist/TimeRoles.h"

namespace fusion {

using namespace dist;
using rt::Argument;
using rt::Arguments;

/// The arrays that a closure passes to its kernel, and that have just these axes.
static SetVector<Value> streamsOf(Operation *closure, ArrayAttr names) {
  Builder builder(closure);
  SetVector<Value> streams;
  closure->walk([&](Operation *op) {
    for (Value value : op->getOperands())
      if (isa<BufferType>(value.getType()) && axisNames(builder, storedDims(value)) == names)
        streams.insert(value);
  });
  return streams;
}

Argument Launches::of(Operation *step) {
  auto stage = dyn_cast<StageOp>(step);
  return stage ? ofStage(stage) : alongLines(step);
}

Argument Launches::ofStage(StageOp stage) {
  Operation *closure = &stage.getBody()->front();
  closure->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
  if (stage->getParentOp()->hasAttr(deferredAttrName))
    keepOrigins(cast<rt::ClosureOp>(closure));
  Arguments items = {Value(closure->getResult(0)), Argument::braces(stage.getBounds())};
  if (isa<TransformOp>(stage->getParentOp()))
    items.push_back(addressesOf(streamsOf(closure, stage.getAxes()).getArrayRef()));
  return Argument::braces(items);
}

/// Has a closure take its arrays' origins now, since a swap may change them before it runs.
void Launches::keepOrigins(rt::ClosureOp closure) {
  closure.setKeeps(true);
  for (auto origin : llvm::make_early_inc_range(closure.getBody()->getOps<rt::CallOp>())) {
    if (!isa<rt::PointerType>(origin.getResult().getType()))
      continue;
    origin->moveBefore(closure);
    origin.setPure(false);
    if (Value array = origin->getOperand(0); feeders.contains(array)) {
      OpBuilder before(origin);
      origin->setOperand(0, rt::createMethodCall(before, b.getLoc(),
                                                 b.getType<rt::ObjectType>("const Array &"),
                                                 setUp.schedule, "steady", {array}));
    }
  }
}

/// A step that the runtime does itself is a closure too.
Argument Launches::alongLines(Operation *step) {
  OpBuilder inside = b;
  Location loc = step->getLoc();
  rt::ClosureOp closure = createClosure(inside, loc);
  Value tile = closure.getBody()->getArgument(0);
  auto invert = dyn_cast<InvertOp>(step);
  auto arrays = llvm::map_to_vector(step->getOperands().drop_back(!invert), [&](Value buffer) {
    return arrayIn(inside, loc, tile, buffer);
  });
  Arguments arguments = {tile};
  if (invert)
    arguments.push_back(addressesOf(ValueRange(arrays).drop_front(2)));
  arguments.insert(arguments.end(), arrays.begin(), invert ? arrays.begin() + 2 : arrays.end());
  rt::createMethodCall(inside, loc, nullptr,
                       invert ? setUp.solvers.at(invert.getSystemAttr())
                              : step->getOperands().back(),
                       invert ? "solve_lines" : step->getName().stripDialect(), arguments);
  return Argument::braces({Value(closure), Argument::braces(Arguments())});
}

} // namespace fusion
