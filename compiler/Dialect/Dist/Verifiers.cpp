// The verifiers of the `dist` ops.
#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

LogicalResult BufferOp::verify() {
  ArrayRef<Dim> dims = getType().getDims();
  if (llvm::any_of(dims, [](Dim dim) { return dim.points == Points::Either; }))
    return emitOpError("must lie at whole or half points");
  if (getMargins() && getMargins()->size() != 2 * dims.size())
    return emitOpError("needs a low and a high margin for each axis");
  return success();
}

LogicalResult ViewOp::verify() {
  auto buffer = getBuffer().getDefiningOp<BufferOp>();
  if (!buffer || getGivens().size() != 2 * buffer.getRules().size())
    return emitOpError("needs two values for each rule of a buffer");
  return success();
}

LogicalResult StageOp::verify() {
  size_t rank = getAxes().size();
  if (rank == 0 || getHalf().size() != rank || getExtents().size() != rank)
    return emitOpError("needs a location and an extent for each of one or more axes");
  if (getBounds().size() % (2 * rank) != 0)
    return emitOpError("must be bounded by whole boxes");
  auto isOutput = llvm::IsaPred<WriteOp, AccumulateOp>;
  if (!std::all_of(llvm::find_if(*getBody(), isOutput), getBody()->end(), isOutput))
    return emitOpError("must end with its writes");
  return success();
}

LogicalResult ReadOp::verify() {
  ArrayRef<Dim> dims = storedDims(getBuffer());
  if (getOffsets().size() != dims.size() ||
      getPicked().size() != getIndices().size() + getFeet().size())
    return emitOpError("needs an offset for each axis, and an index for each picked one");
  for (Dim dim : field::without(dims, getPicked()))
    if (!llvm::is_contained((*this)->getParentOfType<StageOp>().getAxes(), dim.axis))
      return emitOpError("reads along an axis that the stage lacks");
  return success();
}

LogicalResult WriteOp::verify() {
  if (storedDims(getBuffer()) != ArrayRef<Dim>((*this)->getParentOfType<StageOp>().getDims()))
    return emitOpError("must write a buffer with the stage's own axes");
  return success();
}

LogicalResult SweepOp::verify() {
  if (!llvm::all_of(*getBody(), llvm::IsaPred<StageOp, HaloOp>) || getStages().empty())
    return emitOpError("holds one or more stages, and halos");
  for (StageOp stage : getStages())
    if (stage.getAxes() != getFirstStage().getAxes())
      return emitOpError("holds stages over the same axes, in the same order");
  return success();
}

LogicalResult TransformOp::verify() {
  if (getBody()->getOperations().size() != 2 || !llvm::all_of(*getBody(), llvm::IsaPred<StageOp>) ||
      getLoad().getAxes().size() != getStore().getAxes().size())
    return emitOpError("holds two stages with as many axes as each other");
  if (getAxes().size() != getModes().size() ||
      (getKind() == TransformKind::filter) != static_cast<bool>(getMultiplier()))
    return emitOpError("needs a mode axis for each axis, and a multiplier only if it is a filter");
  return success();
}

LogicalResult MultiplierOp::verify() {
  if (!llvm::hasSingleElement(*getBody()) || !isa<StageOp>(getBody()->front()))
    return emitOpError("holds one stage");
  return success();
}

LogicalResult CombineOp::verify() {
  auto isKnown = [](StringRef name) { return field::symbolizeCombiner(name).has_value(); };
  if (getCombiners().size() != getBuffers().size() ||
      !llvm::all_of(getCombiners().getAsValueRange<StringAttr>(), isKnown))
    return emitOpError("needs a combiner for each buffer");
  return success();
}

LogicalResult HaloOp::verify() {
  size_t rank = storedDims(getBuffer()).size();
  if (getLow().size() != rank || getHigh().size() != rank || getGhosts().size() != rank)
    return emitOpError("needs widths for each axis");
  if (getWalls() && (*this)->getPrevNode() && isa<SweepOp>((*this)->getParentOp()) &&
      !isa<HaloOp>((*this)->getPrevNode()))
    return emitOpError("cannot write walls in the middle of a sweep");
  return success();
}

LogicalResult GatherOp::verify() {
  if (getIndices().empty())
    return success();
  auto target = getTarget().getDefiningOp<BufferOp>();
  if (!target || target.getUnsplit().empty() ||
      getIndices().size() % target.getUnsplit().size() != 0)
    return emitOpError("needs an index for each unsplit axis, for each pick");
  return success();
}

LogicalResult SliceOp::verify() {
  size_t count = getAxes().size();
  if (getIndices().size() != count ||
      storedDims(getTarget()).size() + count != storedDims(getSource()).size())
    return emitOpError("needs one index for each axis that the target lacks");
  return success();
}

} // namespace fusion::dist
