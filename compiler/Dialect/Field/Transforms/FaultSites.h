// Which ops can fault, and the formula for where they do.
#pragma once

#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/IntRanges.h"

namespace fusion::field {

struct Fault {
  Value happens; ///< A bool, with some of the axes of the op's result.
  std::string message;
};

/// Builds the tests for an op's own faults, leaving out those that evidently cannot happen.
SmallVector<Fault> buildFaults(FormulaBuilder &builder, Operation *op, const IntRanges &ranges,
                               const SymbolTable &symbols);

/// The number of points along an axis; `either` counts as whole points.
Value buildPointCount(FormulaBuilder &builder, Dim dim, const SymbolTable &symbols);

} // namespace fusion::field
