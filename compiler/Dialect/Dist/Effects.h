// What ops read and write.
#pragma once

#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

/// Buffers, scalar states and the world outside, as `resourceOf` gives them.
struct Touched {
  DenseSet<const void *> read, written;

  /// Leaves out the ops that it holds.
  void addOwn(Operation *op);
  bool conflictsWith(const Touched &other) const;
};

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
  bool conflictsWith(const Effects &other) const { return touched.conflictsWith(other.touched); }

private:
  Touched touched;
};

/// What stands for a value in a set of effects. The copies of an array count as one, since they may
/// share memory.
const void *resourceOf(Value value);
bool overlap(const DenseSet<const void *> &left, const DenseSet<const void *> &right);

/// Whether an op has an effect besides those on its buffers and states.
bool isObservable(Operation *op);

/// Whether nothing may move across an op, whatever it touches.
bool isBarrier(Operation *op);

/// Whether an op is one statement, whose parts the runtime interleaves as it sees fit.
inline bool holdsSteps(Operation *op) {
  return isa<SweepOp, TransformOp, RelayOp, MultiplierOp, SlicesOp>(op);
}

} // namespace fusion::dist
