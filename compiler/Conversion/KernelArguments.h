// The arguments of a kernel, and the closure that finds them for each tile.
#pragma once

#include "Dialect/Dist/Footprint.h"
#include "Dialect/Runtime/Calls.h"

namespace fusion {

/// A closure that takes a tile. It leaves the builder inside.
rt::ClosureOp createClosure(OpBuilder &builder, Location loc);

/// What stands for a buffer in such a closure: a slab comes with the tile.
Value arrayIn(OpBuilder &builder, Location loc, Value tile, Value buffer);

/// Gives a kernel only the arguments that it asks for, each once. They are plain bounds, pointers,
/// strides and scalars, so that a kernel knows nothing of the runtime.
class KernelArguments {
public:
  /// The closure is made at the builder's place.
  KernelArguments(OpBuilder &builder, dist::StageOp stage, func::FuncOp kernel);

  /// The begin (0) or end (1) of the tile along one of the stage's axes.
  Value bound(unsigned dim, unsigned side);
  /// A buffer's origin; for one with no axes that is accumulated into, this thread's partial.
  Value pointer(Value buffer);
  Value stride(Value buffer, unsigned dim);
  /// Whether the stage's streaming writes should bypass the cache.
  Value stream();
  /// A value from outside the stage. Constants are copied instead.
  Value captured(Value value);

  /// Ends the closure with the call, and gives the kernel its type.
  rt::ClosureOp finish();

private:
  Value add(Value actual, const Twine &name);

  dist::StageOp stage;
  func::FuncOp kernel;
  Location loc;
  rt::ClosureOp closure;
  OpBuilder caller;
  Value tile, streams;
  SmallVector<Value> actuals;
  DenseMap<Value, Value> pointers, captures;
  DenseMap<std::pair<Value, unsigned>, Value> strides;
};

} // namespace fusion
