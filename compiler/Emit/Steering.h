// Whether a program's course can be known without its arrays.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace fusion::emit {

/// Whether a branch, the length of a loop or a filter's multiplier may depend on a field with axes,
/// a transform, or a number that is taken from an array. A check does not count: it only ends the
/// run.
bool isSteeredByArrays(mlir::ModuleOp module);

} // namespace fusion::emit
