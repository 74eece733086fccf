// What decides a program's course.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace fusion::field {

bool hasTimeLoop(mlir::ModuleOp module);

/// Whether a branch, the length of a loop or a filter's multiplier may depend on a field with axes,
/// a transform, or a number that is taken from an array. A check does not count: it only ends the
/// run.
bool isSteeredByArrays(mlir::ModuleOp module);

} // namespace fusion::field
