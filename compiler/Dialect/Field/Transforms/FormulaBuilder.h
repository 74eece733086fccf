// A builder for the formulas that passes write.
#pragma once

#include "Dialect/Field/Field.h"

namespace fusion::field {

/// Makes `field` ops at one source location, and infers their types.
class FormulaBuilder : public ImplicitLocOpBuilder {
public:
  /// Inserts before `op`, at its location.
  explicit FormulaBuilder(Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Value boolean(bool value);
  Value integer(int64_t value);
  Value number(double value);
  Value complexNumber(double real, double imaginary);
  Value zero(Type element);

  Value map(MapKind kind, ValueRange inputs) { return createMap(*this, getLoc(), kind, inputs); }
  Value widen(Value input, Type element) { return createConvert(*this, getLoc(), input, element); }

  /// `left and right`, where a null value stands for true.
  Value both(Value left, Value right);

  /// `value` where the condition holds, and zero elsewhere. A null condition stands for true.
  Value zeroUnless(Value condition, Value value);

  /// The same for a statement's `where`. Its guards go in a `select` of their own, since they also
  /// mask faults in its other terms.
  Value where(Value condition, Value value);

  Value interior(Dim dim, int64_t low, int64_t high);

  /// The next four act only along the axes that the input has, and may give the input itself.
  Value broadcast(Value input, ArrayRef<Dim> dims);
  Value shift(Value input, StringAttr axis, int64_t halves);
  Value pick(Value input, ArrayAttr axes, ValueRange indices);
  Value reduce(Combiner combiner, Value input, ArrayAttr axes);

  Value load(StateOp state);
  void store(StateOp state, Value value);

  /// True at the points of a state that are on no Dirichlet wall; null if it has no such wall.
  Value offWalls(StateOp state, const SymbolTable &symbols);
};

} // namespace fusion::field
