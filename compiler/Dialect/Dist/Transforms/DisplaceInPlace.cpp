#include "Dialect/Dist/Effects.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_DISPLACEINPLACE
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// The write of a stage that only copies all of the result, if nothing else reads that.
WriteOp soleCopy(DisplaceOp displace) {
  auto users = llvm::filter_to_vector(displace.getTarget().getUsers(),
                                      [&](Operation *user) { return user != displace; });
  auto read = users.size() == 1 ? dyn_cast<ReadOp>(users[0]) : nullptr;
  if (!read || !read.isHere())
    return {};
  auto stage = read->getParentOfType<StageOp>();
  auto write = dyn_cast<WriteOp>(read->getNextNode());
  const bool copies = write && stage.getBody()->getOperations().size() == 2 && !write.getMask() &&
                      write.getValue() == read && stage.getBounds().empty() &&
                      stage.getAxes().size() == storedDims(read.getBuffer()).size();
  return copies && stage->getBlock() == displace->getBlock() &&
                 bufferOf(write.getBuffer()).getStorage() == Storage::state
             ? write
             : WriteOp();
}

void fold(DisplaceOp displace) {
  WriteOp write = soleCopy(displace);
  if (!write)
    return;
  Operation *stage = write->getParentOp();
  const Effects effects(displace);
  for (Operation *op = displace->getNextNode(); op != stage; op = op->getNextNode())
    if (isBarrier(op) || Effects(op).conflictsWith(effects))
      return;
  Operation *temporary = displace.getTarget().getDefiningOp();
  displace.getTargetMutable().set(write.getBuffer());
  displace->moveBefore(stage);
  stage->erase();
  temporary->erase();
}

struct DisplaceInPlace : impl::DisplaceInPlaceBase<DisplaceInPlace> {
  void runOnOperation() override {
    SmallVector<DisplaceOp> ops;
    getOperation().walk([&](DisplaceOp op) { ops.push_back(op); });
    llvm::for_each(ops, fold);
  }
};

} // namespace
} // namespace fusion::dist
