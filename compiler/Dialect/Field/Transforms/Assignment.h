// What a store and an equation have in common.
#pragma once

#include "Dialect/Field/Field.h"

namespace fusion::field {

/// A `field.store` or a `field.equation`: a value at the points of a state where a condition holds.
class Assignment : public Op<Assignment> {
public:
  using Op::Op;
  static bool classof(Operation *op) { return isa<StoreOp, EquationOp>(op); }

  StateOp stateIn(const SymbolTable &symbols) {
    return symbols.lookup<StateOp>((*this)->getAttrOfType<FlatSymbolRefAttr>("state").getAttr());
  }
  Value getValue() { return (*this)->getOperand(0); }
  /// Null stands for true.
  Value getWhere() { return (*this)->getNumOperands() > 1 ? (*this)->getOperand(1) : Value(); }
  void setWhere(Value where) { (*this)->setOperands({getValue(), where}); }
};

} // namespace fusion::field
