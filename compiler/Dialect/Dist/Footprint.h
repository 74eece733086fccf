// Which points of which buffers an op reads.
#pragma once

#include "Dialect/Dist/Axes.h"

namespace fusion::dist {

struct Footprint {
  OpOperand *operand; ///< Holds the buffer, or a view of it.
  Extents extents;    ///< For each axis of the buffer.
  bool corners;       ///< A point may be off the rank's own along two axes at once.
};

/// The reads of a stage, a transform, slices, a copy or a record. Other ops read no margins and no
/// walls.
SmallVector<Footprint> footprintsOf(Operation *op, const Axes &axes);

/// The buffers that a stage writes or accumulates into.
SmallVector<Value> outputsOf(StageOp stage);

/// The least and the greatest offset of some reads, along each axis of their stage.
using Spread = SmallVector<std::pair<int64_t, int64_t>, 4>;
/// For each buffer that a stage reads. Picked axes count as an offset of 0.
llvm::MapVector<Value, Spread> spreadsOf(StageOp stage);

/// Whether a stage reads this buffer anywhere but at the current point.
bool readsElsewhere(StageOp stage, Value buffer);

/// Whether `reader` may need any point of something that `writer` writes, however far away.
bool needsAllOf(StageOp reader, StageOp writer);

/// Whether two ops read some buffer through different values of its boundary rules.
bool needDifferentGhosts(Operation *left, Operation *right);

/// The axes that a stage reduces into an array; threads must not share them out.
SmallVector<StringAttr> serialAxesOf(StageOp stage);

/// A stage's arithmetic, in floating-point operations a point. A library function counts as one.
int64_t flopsOf(StageOp stage);
/// The same, in the additions that would take as long.
int64_t costOf(StageOp stage);

/// For each stage, its part of the sweep's least traffic a point: each full-size buffer comes in
/// once if it is read, and goes out once.
SmallVector<int64_t> bytesMovedBy(SweepOp sweep);

/// The bytes a point of an op's buffers with at least so many axes, slabs aside, counting each
/// once.
int64_t bytesHeldBy(Operation *root, size_t rank);

int64_t bytesOf(Type element);

/// The cost of a pointwise operation, in additions.
int64_t costOf(field::MapOp map);

/// A cost from which an operation is worth a trip through memory to avoid.
constexpr int64_t dearCost = 12;

} // namespace fusion::dist
