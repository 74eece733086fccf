// What ops read and write, and the reordering of a block that this allows.
#pragma once

#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

/// The buffers, scalar states and SSA values that some ops touch, nested ops included.
class Effects {
public:
  Effects() = default;
  explicit Effects(Operation *op) { add(op); }

  void add(Operation *op);
  void add(const Effects &other);
  bool writes(Value buffer) const;
  bool touches(Value buffer) const;
  /// Whether the two must keep their order.
  bool conflictsWith(const Effects &other) const;

private:
  DenseSet<const void *> read, written;
};

/// What stands for a value in a set of effects. The copies of an array count as one, since they may
/// share memory.
const void *resourceOf(Value value);
bool overlap(const DenseSet<const void *> &left, const DenseSet<const void *> &right);

/// Whether an op has an effect besides those on its buffers and states.
bool isObservable(Operation *op);

/// Whether nothing may move across an op, whatever it touches.
bool isBarrier(Operation *op);

/// Makes runs of adjacent stages out of a block, moving other ops before or after each run as their
/// dependences allow. `joins` says whether a stage may follow those gathered so far, and `fuse`
/// makes one op of each run.
void gatherStages(Block &block, function_ref<bool(ArrayRef<StageOp>, StageOp)> joins,
                  function_ref<void(ArrayRef<StageOp>)> fuse);

/// The same for any kind of op.
void gatherOps(Block &block, function_ref<bool(Operation *)> isCandidate,
               function_ref<bool(ArrayRef<Operation *>, Operation *)> joins,
               function_ref<void(ArrayRef<Operation *>)> fuse);

/// Every block of a module that can hold stages.
SmallVector<Block *> statementBlocks(ModuleOp module);

} // namespace fusion::dist
