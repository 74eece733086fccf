#include "Dialect/Dist/Effects.h"

namespace fusion::dist {
namespace {

/// Stands for the world outside: every op that the user can observe writes it.
const char world = 0;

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

const void *resourceOf(Value value) {
  auto buffer = value.getDefiningOp<BufferOp>();
  return buffer && buffer.getGroup() ? buffer.getGroupAttr().getAsOpaquePointer()
                                     : value.getAsOpaquePointer();
}

bool overlap(const DenseSet<const void *> &left, const DenseSet<const void *> &right) {
  if (left.size() > right.size())
    return overlap(right, left);
  return llvm::any_of(left, [&](const void *resource) { return right.contains(resource); });
}

bool isObservable(Operation *op) {
  return isa<SetOperatorOp, InvertOp>(op) ||
         (!isa<MemoryEffectOpInterface>(op) && op->getNumRegions() == 0);
}

bool isBarrier(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() ||
         isa<field::BreakUnlessOp, field::ProgressOp, field::DefineAxisOp, field::LoopOp>(op);
}

bool Effects::writes(Value buffer) const { return written.contains(resourceOf(buffer)); }

bool Effects::touches(Value buffer) const {
  return writes(buffer) || read.contains(resourceOf(buffer));
}

void Effects::add(Operation *op) {
  for (Value result : op->getResults())
    written.insert(resourceOf(result));
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands()) {
      if (!op->isAncestor(operand.getParentBlock()->getParentOp()))
        read.insert(resourceOf(operand));
      if (auto view = operand.getDefiningOp<ViewOp>())
        for (Value behind : view->getOperands())
          read.insert(resourceOf(behind));
      if (isa<BufferType>(operand.getType()) && hasEffect<MemoryEffects::Write>(inner, operand))
        written.insert(resourceOf(operand));
    }
    if (auto load = dyn_cast<field::LoadOp>(inner))
      read.insert(load.getStateAttr().getAsOpaquePointer());
    else if (auto store = dyn_cast<field::StoreOp>(inner))
      written.insert(store.getStateAttr().getAsOpaquePointer());
    else if (isObservable(inner))
      written.insert(&world);
  });
}

void Effects::add(const Effects &other) {
  read.insert_range(other.read);
  written.insert_range(other.written);
}

bool Effects::conflictsWith(const Effects &other) const {
  return overlap(written, other.written) || overlap(written, other.read) ||
         overlap(read, other.written);
}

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
    if (!isa<ModuleOp, StageOp, SweepOp, TransformOp, MultiplierOp, SlicesOp>(block->getParentOp()))
      blocks.push_back(block);
  });
  return blocks;
}

} // namespace fusion::dist
