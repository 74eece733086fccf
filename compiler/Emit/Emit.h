// The translations out of MLIR.
#pragma once

#include "Dialect/Runtime/Runtime.h"

namespace fusion::emit {

/// Prints the kernels and `simulate` of a module that `dist-to-runtime` has lowered.
LogicalResult printCpp(ModuleOp module, raw_ostream &out);

/// Prints the optional libraries that such a module calls, one a line.
LogicalResult printLibraries(ModuleOp module, raw_ostream &out);

/// Prints, as JSON, what the templates need to know of a module that is still in `field`.
LogicalResult printManifest(ModuleOp module, raw_ostream &out);

} // namespace fusion::emit
