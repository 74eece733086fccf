// How faults spread from operands to results.
//
// A value's shadow is an i64 formula that gives, at each point, the code of a fault on which that
// point depends, or 0. It has only those of the value's axes along which it varies, and is null if
// no fault can reach the value.
#pragma once

#include "Dialect/Field/Transforms/FormulaBuilder.h"

namespace fusion::field {

/// The shadow that holds the faults of both.
Value joinShadows(FormulaBuilder &builder, Value left, Value right);

/// The faults at the points where a condition holds. A null condition stands for true.
Value maskShadow(FormulaBuilder &builder, Value condition, Value shadow);

/// The greatest code at any of the points `dims`, as a scalar.
Value worstFault(FormulaBuilder &builder, Value shadow, ArrayRef<Dim> dims);

/// The shadow that a formula's result gets from those of its operands.
Value spreadShadows(FormulaBuilder &builder, Operation *op, ArrayRef<Value> operandShadows,
                    const SymbolTable &symbols);

} // namespace fusion::field
