#include "Dialect/Dist/Effects.h"
#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_FUSETRANSFORMS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// The one stage that reads a transform's result, if it does so at its own points only.
StageOp soleReader(TransformOp transform, WriteOp result) {
  StageOp reader;
  for (Operation *user : result.getBuffer().getUsers()) {
    if (user == result)
      continue;
    auto read = dyn_cast<ReadOp>(user);
    if (!read || !read.isHere() || (reader && reader != read->getParentOp()))
      return {};
    reader = read->getParentOfType<StageOp>();
  }
  StageOp store = transform.getStore();
  if (!reader || reader->getBlock() != transform->getBlock() ||
      reader.getDims() != store.getDims() || chosenLayout(reader) != chosenLayout(store))
    return {};
  auto passes = [](const Extent &extent) { return !extent.isOwn() || extent.passesAnEnd(); };
  return llvm::any_of(unpack(reader.getExtents()), passes) ? StageOp() : reader;
}

bool readsGhosts(StageOp stage) {
  return llvm::any_of(stage.getBody()->getOps<ReadOp>(),
                      [](ReadOp read) { return isa<ViewOp>(read.getBuffer().getDefiningOp()); });
}

/// Why a reader cannot take the result slab by slab, or nothing if it can.
StringRef obstacle(TransformOp transform, StageOp reader) {
  if (!serialAxesOf(reader).empty())
    return "it reduces to an array";
  // Copies in two layouts may share memory, which holds only one set of ghosts.
  StageOp load = transform.getLoad();
  if (needDifferentGhosts(load, reader) ||
      (chosenLayout(load) != chosenLayout(reader) && readsGhosts(load) && readsGhosts(reader)))
    return "a boundary rule's value may change between them";
  for (Value output : outputsOf(reader))
    if (readsElsewhere(reader, output))
      return "it reads other points of what it writes";
  Effects effects(reader);
  for (auto read : load.getBody()->getOps<ReadOp>()) {
    if (!effects.writes(bufferOf(read.getBuffer())))
      continue;
    bool within = read.getPicked().empty();
    for (auto [dim, offset] : llvm::zip(storedDims(read.getBuffer()), read.getOffsets()))
      within &= offset == 0 || llvm::is_contained(transform.getAxes(), dim.axis);
    if (!within)
      return "it overwrites what the transform reads in another slab";
  }
  return {};
}

/// Makes the reader follow the transform, if what stands between can go before or after both.
bool bringTogether(TransformOp transform, StageOp reader) {
  SmallVector<Operation *> earlier;
  Effects ofTransform(transform), ofLater;
  for (Operation *op = transform->getNextNode(); op != reader; op = op->getNextNode()) {
    if (isBarrier(op))
      return false;
    Effects effects(op);
    if (effects.conflictsWith(ofTransform) || effects.conflictsWith(ofLater))
      ofLater.add(effects);
    else
      earlier.push_back(op);
  }
  if (Effects(reader).conflictsWith(ofLater))
    return false;
  for (Operation *op : earlier)
    op->moveBefore(transform);
  return true;
}

void fuse(TransformOp transform) {
  StageOp store = transform.getStore();
  auto result = cast<WriteOp>(store.getBody()->back());
  StageOp reader = soleReader(transform, result);
  if (!reader)
    return explain(transform, "its result is held whole: no one statement takes it point by point");
  if (StringRef reason = obstacle(transform, reader); !reason.empty())
    return explain(reader, "not fused with the transform before it: " + reason);
  if (!bringTogether(transform, reader))
    return;
  explain(reader, "fused with the transform before it, slab by slab");
  Value whole = result.getBuffer(), slab = result.getValue().getDefiningOp<ReadOp>().getBuffer();
  reader->moveAfter(store);
  store.erase();
  whole.replaceAllUsesWith(slab);
  whole.getDefiningOp()->erase();
}

struct FuseTransforms : impl::FuseTransformsBase<FuseTransforms> {
  void runOnOperation() override {
    SmallVector<TransformOp> transforms;
    getOperation().walk([&](TransformOp transform) { transforms.push_back(transform); });
    // Of several transforms that one stage reads, the last takes it.
    for (TransformOp transform : llvm::reverse(transforms))
      fuse(transform);
  }
};

} // namespace
} // namespace fusion::dist
