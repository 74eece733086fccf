// The passes that schedule and distribute the work; `Passes.td` describes each.
#pragma once

#include "Dialect/Dist/Dist.h"

#include "mlir/Pass/Pass.h"

namespace fusion::dist {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Dist/Passes.h.inc"

} // namespace fusion::dist
