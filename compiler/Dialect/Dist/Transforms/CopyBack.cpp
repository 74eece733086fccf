#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_COPYBACK
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// Redirects a write to a new temporary, and adds a stage that copies that back.
void detour(StageOp stage, WriteOp write) {
  Location loc = write.getLoc();
  BufferOp target = bufferOf(write.getBuffer());
  OpBuilder declarer = declaringBuilder(stage);
  Value temporary = createBuffer(declarer, loc, target.getName() + ".new", Storage::computed,
                                 target.getType().getElement(), storedDims(target));
  copyLayout(target, temporary.getDefiningOp());
  unmask(write);
  write.getBufferMutable().set(temporary);

  OpBuilder builder(stage.getContext());
  builder.setInsertionPointAfter(stage);
  auto copy = cast<StageOp>(builder.cloneWithoutRegions(*stage));
  builder.createBlock(&copy.getRegion());
  WriteOp::create(builder, loc, target, createReadHere(builder, loc, temporary), nullptr, false);
  explain(write, "'" + target.getName() + "' is not updated in place, since its other points are " +
                     "read: the new values are held, then copied back");
}

struct CopyBack : impl::CopyBackBase<CopyBack> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<WriteOp> writes;
    getOperation().walk([&](WriteOp write) { writes.push_back(write); });
    for (WriteOp write : writes) {
      auto stage = write->getParentOfType<StageOp>();
      if ((!narrowOnly || stage.getExclusion() == Exclusion::any) &&
          readsElsewhere(stage, write.getBuffer()))
        detour(stage, write);
    }
  }
};

} // namespace
} // namespace fusion::dist
