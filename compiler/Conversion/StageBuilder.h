// Evaluates the graph of array values at one point, as the scalar body of a stage.
#pragma once

#include "Dialect/Dist/Inlining.h"

namespace fusion {

/// Where the values that are not inlined are held.
struct Holdings {
  /// The buffer or view of each load, boundary and kept value.
  DenseMap<Value, Value> buffers;
  /// What each pick reads, which is whole along its axes, and the table of each `read_at`.
  DenseMap<Operation *, Value> sources;
};

class StageBuilder {
public:
  /// Starts an empty stage over the points that each rank owns, just before `before`.
  StageBuilder(Operation *before, ArrayRef<field::Dim> dims, const Holdings &holdings,
               const dist::Axes &axes);

  /// A value at the stage's current point. A scalar is itself.
  Value here(Value value);

  dist::StageOp stage;
  OpBuilder builder; ///< At the end of the stage's body.

private:
  using Point = std::pair<void *, dist::Offsets>;

  /// The operands of an inlined op that are evaluated, rather than read from a buffer.
  static MutableArrayRef<OpOperand> evaluatedOperands(Operation *op);
  Value build(Value value, const dist::Offsets &offsets, ValueRange inputs);
  Value read(Value buffer, Value value, ArrayRef<int64_t> offsets, ArrayAttr picked,
             ValueRange indices);

  const Holdings &holdings;
  const dist::Axes &axes;
  std::map<Point, Value> known;
};

} // namespace fusion
