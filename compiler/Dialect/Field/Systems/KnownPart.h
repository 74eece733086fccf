// What is left of a residual when the solved points are zero.
#pragma once

#include "Dialect/Field/Transforms/FormulaBuilder.h"

namespace fusion::field {

/// Builds, before a `field.solve`, the right side of each of its equations, which are one for each
/// unknown. `masks` tell which points off the walls are solved for; null stands for all.
///
/// An unknown with no mask drops out, if the rules that its rows can meet hold only zeros. In the
/// place of any other stands a scratch state with the same rules, which holds the points that keep
/// their values.
SmallVector<Value> buildRightSides(SolveOp solve, ArrayRef<Value> masks, SymbolTable &symbols);

} // namespace fusion::field
