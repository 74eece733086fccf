#include "Dialect/Dist/Gathering.h"

#include "Dialect/Dist/Effects.h"

namespace fusion::dist {
namespace {

/// How many stages in a row may fail to join before a run is closed; it bounds compile time.
constexpr int patience = 24;

/// Gathers the run that starts at `seed`. The ops passed on the way go before it if they can.
SmallVector<Operation *> gatherFrom(Operation *seed, function_ref<bool(Operation *)> isCandidate,
                                    function_ref<bool(ArrayRef<Operation *>, Operation *)> joins) {
  SmallVector<Operation *> run = {seed};
  SmallVector<Operation *> movable;
  Effects ofRun(seed), ofLater;
  int misses = 0;
  for (Operation *op = seed->getNextNode(); op && !isBarrier(op) && misses < patience;) {
    Operation *next = op->getNextNode();
    Effects effects(op);
    bool free = !effects.conflictsWith(ofLater);
    if (isCandidate(op) && free && joins(run, op)) {
      for (Operation *earlier : movable)
        earlier->moveBefore(seed);
      movable.clear();
      op->moveAfter(run.back());
      run.push_back(op);
      ofRun.add(effects);
      misses = 0;
    } else {
      misses += isCandidate(op);
      if (free && !effects.conflictsWith(ofRun))
        movable.push_back(op);
      else
        ofLater.add(effects);
    }
    op = next;
  }
  return run;
}

} // namespace

void gatherOps(Block &block, function_ref<bool(Operation *)> isCandidate,
               function_ref<bool(ArrayRef<Operation *>, Operation *)> joins,
               function_ref<void(ArrayRef<Operation *>)> fuse) {
  DenseSet<Operation *> gathered;
  for (Operation *seed : llvm::filter_to_vector(llvm::make_pointer_range(block), isCandidate)) {
    if (gathered.contains(seed) || seed->getBlock() != &block)
      continue;
    auto run = gatherFrom(seed, isCandidate, [&](ArrayRef<Operation *> sofar, Operation *op) {
      return !gathered.contains(op) && joins(sofar, op);
    });
    gathered.insert_range(run);
    fuse(run);
  }
}

void gatherStages(Block &block, function_ref<bool(ArrayRef<StageOp>, StageOp)> joins,
                  function_ref<void(ArrayRef<StageOp>)> fuse) {
  auto stagesOf = [](ArrayRef<Operation *> run) {
    return llvm::map_to_vector(run, [](Operation *op) { return cast<StageOp>(op); });
  };
  gatherOps(
      block, llvm::IsaPred<StageOp>,
      [&](ArrayRef<Operation *> run, Operation *op) {
        return joins(stagesOf(run), cast<StageOp>(op));
      },
      [&](ArrayRef<Operation *> run) { fuse(stagesOf(run)); });
}

SmallVector<Block *> statementBlocks(ModuleOp module) {
  SmallVector<Block *> blocks;
  module.walk([&](Block *block) {
    if (!isa<ModuleOp, StageOp>(block->getParentOp()) && !holdsSteps(block->getParentOp()))
      blocks.push_back(block);
  });
  return blocks;
}

} // namespace fusion::dist
