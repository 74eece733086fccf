// The arithmetic of coefficients.
#pragma once

#include "Dialect/Field/Transforms/FormulaBuilder.h"

#include <map>

namespace fusion::field {

/// A literal times a value. Literals are kept apart so that they add up, and cancel, exactly.
struct Weight {
  double scale = 1;
  Value factor; ///< Real or complex. Null stands for 1.
};

/// Builds each formula once, so that equal weights are one value. A weight stays real until a
/// complex one is mixed in, and has only the axes that it depends on.
class Weights {
public:
  /// Its formulas go before `op`.
  Weights(Operation *op, const SymbolTable &symbols) : builder(op), symbols(symbols) {}

  /// A value of the spec, which does not depend on the unknowns.
  Weight of(Value known);
  Value valueOf(Weight weight);

  Weight add(Weight left, Weight right);
  Weight multiply(Weight left, Weight right);
  Weight divide(Weight left, Weight right);
  Weight select(Value condition, Weight ifTrue, Weight ifFalse);
  Weight shift(Weight weight, StringAttr axis, int64_t halves);
  Value shift(Value value, StringAttr axis, int64_t halves);
  /// It is zero past the end of a chain.
  Weight shift(Weight weight, LinkedShiftOp op);
  /// The inputs of a pick that goes so many steps along the axis of `op`.
  SmallVector<Value> indicesFor(LinkedShiftOp op, int64_t steps);
  Weight sum(Weight weight, Dim dim);
  Weight pick(Weight weight, ArrayAttr axes, ValueRange indices);

private:
  Value number(double value);
  /// Widens the last two operands to the same element type.
  Value map(MapKind kind, SmallVector<Value> operands);
  Value widen(Value value, Type element);
  Value once(SmallVector<const void *> key, function_ref<Value()> build);

  FormulaBuilder builder;
  const SymbolTable &symbols;
  std::map<SmallVector<const void *>, Value> built;
};

} // namespace fusion::field
