// Refuses a method that cannot solve its equation.
#pragma once

#include "Frontend/Program/Sources.h"

#include "mlir/IR/BuiltinOps.h"

namespace fusion::frontend {

/// The answer lies in the operator's terms, so this linearises a copy of the module, all of which
/// must be lowerable.
void refuseMisfits(mlir::ModuleOp module, const Sources &sources, Reporter &reporter);

} // namespace fusion::frontend
