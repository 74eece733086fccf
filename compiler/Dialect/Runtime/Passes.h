// The passes on the `rt` dialect; `Passes.td` describes each.
#pragma once

#include "Dialect/Runtime/Runtime.h"

#include "mlir/Pass/Pass.h"

namespace fusion::rt {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Runtime/Passes.h.inc"

} // namespace fusion::rt
