// Refuses an equation that is too large, or that its method cannot solve, and warns of a method
// that is not reproducible.
#pragma once

#include "Frontend/Program/Sources.h"

#include "mlir/IR/BuiltinOps.h"

namespace fusion::frontend {

/// The answer lies in the operator's terms, so this linearises a copy of the module, all of which
/// must be lowerable.
void checkMethods(mlir::ModuleOp module, bool reproducible, const Sources &sources,
                  Reporter &reporter);

} // namespace fusion::frontend
