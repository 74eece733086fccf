// What decides a program's course.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SetVector.h"

namespace fusion::field {

/// On an `scf.if` that only looks into a fault: its condition is reached by arrays. A plan that did
/// not compute those cannot tell whether a run would enter it.
constexpr llvm::StringLiteral arrayAlarmAttrName = "fusion.array_alarm";

bool hasTimeLoop(mlir::ModuleOp module);

/// The values that may depend on a field with axes, a transform, or a number that is taken from an
/// array.
llvm::SetVector<mlir::Value> reachedByArrays(mlir::ModuleOp module);

/// Whether such a value decides a branch, the length of a loop or a filter's multiplier. A check
/// does not count: it only ends the run.
bool isSteeredByArrays(mlir::ModuleOp module);

} // namespace fusion::field
