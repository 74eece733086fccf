// In which of the loops around it each value changes.
#pragma once

#include "Dialect/Field/Field.h"

namespace fusion::field {

/// On a loop, a level. A value in the loop that has at least that level counts as changing in it.
constexpr StringLiteral fenceAttrName = "fusion.fence";

/// A snapshot: it knows only the values that existed when it was made.
class Invariance {
public:
  explicit Invariance(Operation *root);

  /// The number of loops, counted from the outermost, that a value must stay inside. It is 0 for
  /// one that is the same on every pass of every loop around it.
  unsigned levelOf(Value value) const { return levels.lookup(value); }

  /// Whether a value is an array that is computed anew on each pass of some loop.
  bool isSweptInLoop(Value value) const { return !dimsOf(value).empty() && levelOf(value) > 0; }

  /// Whether two ops stand in one block with no statement between them. Moving work from one to
  /// the other then cannot make a value outlive a store to what it reads.
  bool areAdjacent(Operation *first, Operation *second) const {
    return stretches.lookup(first) == stretches.lookup(second);
  }

  /// Whether two formulas are adjacent, and are computed at the same points and as often.
  bool runsWith(Operation *first, Operation *second) const {
    Value one = first->getResult(0);
    Value other = second->getResult(0);
    return dimsOf(one) == dimsOf(other) && levelOf(one) == levelOf(other) &&
           areAdjacent(first, second);
  }

private:
  void visit(Block &block);

  DenseMap<Value, unsigned> levels;
  DenseMap<Operation *, unsigned> stretches;
  unsigned stretch = 0;
  SmallVector<DenseSet<StringAttr>> storedByLoop; ///< For each loop being visited.
};

} // namespace fusion::field
