// Reorders a block, as far as its effects allow, to bring together the ops that can be fused.
#pragma once

#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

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
