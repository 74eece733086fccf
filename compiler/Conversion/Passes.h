// The lowerings, and the pipeline that runs every pass; `Passes.td` describes each lowering.
#pragma once

#include "Dialect/Dist/Dist.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Pass/Pass.h"

namespace fusion {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/Passes.h.inc"

/// Registers `--fusion-pipeline` with `fusion-opt`.
void registerPipeline();

} // namespace fusion
