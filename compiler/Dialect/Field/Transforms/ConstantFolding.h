// Evaluates pointwise operations on constants.
#pragma once

#include "Dialect/Field/Transforms/FormulaBuilder.h"

namespace fusion::field {

/// The constant that a `field.map` of these inputs gives, or null. Only operations whose result is
/// the same in every maths library are folded, so folding never changes a bit. A conversion to
/// complex is kept, since it shows that a factor is real.
Value foldMap(FormulaBuilder &builder, MapKind kind, ValueRange inputs, Type resultElement);

} // namespace fusion::field
