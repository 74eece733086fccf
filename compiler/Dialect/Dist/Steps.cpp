#include "Dialect/Dist/Steps.h"

#include "Dialect/Dist/Footprint.h"

namespace fusion::dist {

bool isLineStep(Operation *op) {
  auto invert = dyn_cast<InvertOp>(op);
  return isa<FitOp, DisplaceOp>(op) || (invert && !invert.getInputs().empty());
}

StringAttr lineAxisOf(Operation *step) {
  auto invert = dyn_cast<InvertOp>(step);
  if (!invert)
    return step->getOperands().back().getDefiningOp<SchemeOp>().getAxisAttr();
  return field::tridiagonalAxisOf(
      SymbolTable::lookupNearestSymbolFrom<field::SystemOp>(step, invert.getSystemAttr()));
}

Dims dimsOfStep(Operation *step) {
  auto stage = dyn_cast<StageOp>(step);
  return stage ? stage.getDims() : Dims(storedDims(step->getOperand(0)));
}

Extents extentsOfStep(Operation *step, const Axes &axes) {
  auto extents = step->getAttrOfType<ArrayAttr>("extents");
  return extents ? unpack(extents) : axes.own(dimsOfStep(step));
}

SmallVector<Value> outputsOfStep(Operation *step) {
  auto stage = dyn_cast<StageOp>(step);
  return stage ? outputsOf(stage) : SmallVector<Value>{step->getOperand(0)};
}

} // namespace fusion::dist
