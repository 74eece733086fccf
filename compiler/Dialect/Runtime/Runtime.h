// The `rt` dialect: calls of the runtime, pointers and variables.
#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Runtime/Runtime.dialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "Dialect/Runtime/Runtime.attrdef.h.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/Runtime/Runtime.typedef.h.inc"
#define GET_OP_CLASSES
#include "Dialect/Runtime/Runtime.op.h.inc"

namespace fusion {
using namespace mlir; // NOLINT(google-build-using-namespace): the compiler is written in MLIR.
} // namespace fusion

namespace fusion::rt {

/// On an `scf.for`: its iterations are points of a stage, which may run in any order.
constexpr StringLiteral pointsAttrName = "rt.points";

/// On a kernel: its vectors hold only reals of single precision, and masks.
constexpr StringLiteral singleAttrName = "rt.single";

/// On a function: the C++ compiler is not to optimise it.
constexpr StringLiteral unoptimizedAttrName = "rt.unoptimized";

/// A location that also suggests a name for the C++ variable.
Location named(const Twine &name, Location loc);

/// Erases the ops under `root` that have no effect and no use, and then those that only they used.
void eraseDeadOps(Operation *root);

} // namespace fusion::rt
