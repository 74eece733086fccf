// The parts of the language that are checked, but that no pass lowers.
#pragma once

#include "Frontend/Program/Sources.h"

#include "mlir/IR/BuiltinOps.h"

namespace fusion::frontend {

/// Whether an imported module uses none of them.
bool isLowerable(mlir::ModuleOp module);

/// Reports each use of one in an imported module.
void refuseUnlowered(mlir::ModuleOp module, const Sources &sources, Reporter &reporter);

} // namespace fusion::frontend
