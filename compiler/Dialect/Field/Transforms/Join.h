// Formulas for where a shift along a linked axis lands.
#pragma once

#include "Dialect/Field/Transforms/FormulaBuilder.h"

namespace fusion::field {

class Join {
public:
  Join(FormulaBuilder &builder, LinkedShiftOp op, const SymbolTable &symbols);

  /// The same shift of another value, which need not have both axes.
  Value shift(Value value);

  Value indexAlong(Dim dim);
  Value countAlong(Dim dim);
  /// A position along the line, so many steps on and not yet wrapped.
  Value moved(Value position, int64_t steps);
  /// The index along the partner that such a position stands for.
  Value partnerIndex(Value position);
  Value isOnPartner(Value index);

  const Dim line, partner;

private:
  FormulaBuilder &builder;
  LinkedShiftOp op;
  const SymbolTable &symbols;
};

} // namespace fusion::field
