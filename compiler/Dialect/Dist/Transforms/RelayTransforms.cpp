#include "Dialect/Dist/Effects.h"
#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Gathering.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_RELAYTRANSFORMS
#include "Dialect/Dist/Passes.h.inc"

namespace {

Dims spaceOf(TransformOp op) {
  return (op.getKind() == TransformKind::inverse ? op.getStore() : op.getLoad()).getDims();
}

/// The axes of the batch that lie outside all the transformed ones.
Dims outerOf(TransformOp op) {
  const Dims space = spaceOf(op);
  return {space.begin(), llvm::find_if(space, [&](Dim dim) {
            return llvm::is_contained(op.getAxes(), dim.axis);
          })};
}

bool startsWith(Value buffer, ArrayRef<Dim> outer) {
  return storedDims(buffer).take_front(outer.size()) == outer;
}

bool mayRun(Operation *op) {
  auto transform = dyn_cast<TransformOp>(op);
  return transform && !transform.getMultiplier() && !outerOf(transform).empty() &&
         !op->getParentOfType<field::DeclarationsOp>();
}

/// Whether `reader` needs nothing that `writer` writes at other points of the outer axes.
bool keepsPace(TransformOp reader, TransformOp writer) {
  const Effects effects(writer);
  const Dims outer = outerOf(writer);
  const auto check = [&](ReadOp read) {
    const auto isZero = [](int64_t offset) { return offset == 0; };
    const bool isNear = startsWith(read.getBuffer(), outer) && read.getPicked().empty() &&
                        llvm::all_of(read.getOffsets().take_front(outer.size()), isZero);
    return isNear || !effects.writes(bufferOf(read.getBuffer())) ? WalkResult::advance()
                                                                 : WalkResult::interrupt();
  };
  return !reader.walk(check).wasInterrupted();
}

bool joins(ArrayRef<Operation *> run, Operation *op) {
  auto next = cast<TransformOp>(op);
  return llvm::all_of(run, [&](Operation *member) {
    auto earlier = cast<TransformOp>(member);
    return spaceOf(earlier) == spaceOf(next) && earlier.getModes() == next.getModes() &&
           keepsPace(earlier, next) && keepsPace(next, earlier);
  });
}

/// The temporaries that only pass from one transform of a run to others.
SmallVector<Value> batonsOf(ArrayRef<Operation *> run) {
  SmallVector<Value> batons;
  for (auto member : llvm::map_range(run, llvm::CastTo<TransformOp>))
    for (Value output : outputsOf(member.getStore())) {
      const auto isInside = [&](Operation *user) {
        return llvm::is_contained(run, user->getParentOfType<TransformOp>());
      };
      BufferOp buffer = bufferOf(output);
      if (buffer.getStorage() != Storage::state && !buffer.getGroup() &&
          storedDims(output) == ArrayRef(member.getStore().getDims()) &&
          llvm::all_of(output.getUsers(), isInside))
        batons.push_back(output);
    }
  return batons;
}

void formRelay(ArrayRef<Operation *> run) {
  const SmallVector<Value> batons = batonsOf(run);
  if (batons.empty())
    return;
  OpBuilder builder(run.back());
  auto relay = RelayOp::create(builder, run.back()->getLoc(), batons);
  Block &body = relay.getRegion().emplaceBlock();
  for (Operation *member : run)
    member->moveBefore(&body, body.end());
  explain(relay, Twine(run.size()) +
                     " transforms go through their planes together, and what passes between them "
                     "stays in cache, unless ranks split the planes");
}

struct RelayTransforms : impl::RelayTransformsBase<RelayTransforms> {
  void runOnOperation() override {
    for (Block *block : statementBlocks(getOperation()))
      gatherOps(*block, mayRun, joins, formRelay);
  }
};

} // namespace
} // namespace fusion::dist
