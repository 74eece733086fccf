// Bounds on int values, which show that many faults cannot happen.
#pragma once

#include "Dialect/Field/Field.h"

namespace fusion::field {

/// Bounds on an int, at every point of an array and past its ends. They are doubles, so that
/// arithmetic on them cannot overflow; `isSafe` leaves room for their rounding.
struct IntRange {
  double low = -0x1p63;
  double high = 0x1p63;

  double magnitude() const { return std::max(-low, high); }
  bool contains(double value) const { return low <= value && value <= high; }
  /// Whether the value, and the op that gave it, are far from overflow.
  bool isSafe() const { return magnitude() <= 0x1p62; }
};

/// More than any count of points or of time steps that a machine can reach.
constexpr double largestCount = 0x1p48;

class IntRanges {
public:
  explicit IntRanges(Operation *root);

  IntRange of(Value value) const { return ranges.lookup(value); }

private:
  IntRange infer(Operation *op) const;
  IntRange inferMap(MapOp map) const;

  DenseMap<Value, IntRange> ranges;
};

} // namespace fusion::field
