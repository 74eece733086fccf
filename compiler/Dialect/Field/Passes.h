// The passes on the `field` dialect; `Passes.td` describes each.
#pragma once

#include "Dialect/Field/Field.h"

#include "mlir/Pass/Pass.h"

namespace fusion::field {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Field/Passes.h.inc"

} // namespace fusion::field
