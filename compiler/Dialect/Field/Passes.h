// The passes on the `field` dialect; `Passes.td` describes each.
#pragma once

#include "Dialect/Field/Field.h"

#include "mlir/Pass/Pass.h"

namespace fusion::field {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Field/Passes.h.inc"

/// Adds the passes that take the front end's output to the input of the lowering. Without
/// `optimize`, only the required ones. `fma` says that the target has fused multiply-add.
void buildFieldPipeline(OpPassManager &pm, bool optimize, bool fma);

} // namespace fusion::field
