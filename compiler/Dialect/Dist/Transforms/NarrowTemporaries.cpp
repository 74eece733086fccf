#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_NARROWTEMPORARIES
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// Whether a scalar exists before `point`, or can be made to by moving pure ops there.
bool makeAvailable(Value value, Operation *point, DominanceInfo &dominance) {
  if (dominance.properlyDominates(value, point))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || !isPure(op) || !llvm::all_of(op->getOperands(), [&](Value operand) {
        return makeAvailable(operand, point, dominance);
      }))
    return false;
  op->moveBefore(point);
  return true;
}

bool makeAvailable(ValueRange values, Operation *point, DominanceInfo &dominance) {
  return llvm::all_of(values, [&](Value value) { return makeAvailable(value, point, dominance); });
}

bool isOwn(StageOp stage) {
  return llvm::all_of(unpack(stage.getExtents()), [](const Extent &e) { return e.isOwn(); });
}

void takeReadersBounds(StageOp stage, ArrayRef<Operation *> readers, DominanceInfo &dominance) {
  StageOp model;
  for (Operation *op : readers) {
    auto read = dyn_cast<ReadOp>(op);
    if (!read || !read.isHere())
      return;
    auto reader = read->getParentOfType<StageOp>();
    if (reader.getDims() != stage.getDims() || !isOwn(reader) ||
        (model && !llvm::equal(model.getBounds(), reader.getBounds())))
      return;
    model = reader;
  }
  if (!model || !makeAvailable(model.getBounds(), stage, dominance))
    return;
  stage.getBoundsMutable().assign(model.getBounds());
  stage.setExclusion(model.getExclusion());
}

void takeSlice(StageOp stage, SliceOp slice, DominanceInfo &dominance) {
  if (!makeAvailable(slice.getIndices(), stage, dominance))
    return;
  OpBuilder builder(stage);
  Location loc = stage.getLoc();
  SmallVector<Value> bounds;
  for (size_t dim = 0; dim < stage.getAxes().size(); ++dim)
    for (int64_t bound : {-unbounded, unbounded})
      bounds.push_back(createIndexConstant(builder, loc, bound));
  for (auto [axis, index] :
       llvm::zip(slice.getAxes().getAsRange<StringAttr>(), slice.getIndices())) {
    size_t position = stage.positionOf(axis);
    bounds[2 * position] = index;
    bounds[2 * position + 1] = field::createMap(builder, loc, field::MapKind::add,
                                                {index, createIndexConstant(builder, loc, 1)});
  }
  stage.getBoundsMutable().assign(bounds);
  stage.setExclusion(Exclusion::any);
}

struct NarrowTemporaries : impl::NarrowTemporariesBase<NarrowTemporaries> {
  void runOnOperation() override {
    DominanceInfo dominance;
    SmallVector<StageOp> stages;
    getOperation().walk([&](StageOp stage) { stages.push_back(stage); });
    // In reverse, bounds pass up a chain of temporaries.
    for (StageOp stage : llvm::reverse(stages)) {
      auto write = dyn_cast<WriteOp>(stage.getBody()->back());
      if (!write || outputsOf(stage).size() != 1 || !stage.getBounds().empty() ||
          stage->getParentOfType<TransformOp>())
        continue;
      const Storage storage = bufferOf(write.getBuffer()).getStorage();
      if (storage == Storage::state || storage == Storage::slab)
        continue;
      auto readers = llvm::filter_to_vector(write.getBuffer().getUsers(),
                                            [&](Operation *user) { return user != write; });
      if (storage == Storage::computed && readers.size() == 1 && isa<SliceOp>(readers[0]))
        takeSlice(stage, cast<SliceOp>(readers[0]), dominance);
      else
        takeReadersBounds(stage, readers, dominance);
    }
  }
};

} // namespace
} // namespace fusion::dist
