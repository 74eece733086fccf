// The layouts that a family of axes with transforms or advections may choose from.
#pragma once

#include "Dialect/Dist/Axes.h"

namespace fusion::dist {

/// Derives the layouts that the family lacks, and sets the choices of its axes, of those ops,
/// and of its band solves.
void offerLayouts(ModuleOp module, ArrayRef<Operation *> transforms,
                  function_ref<bool(StringAttr)> inFamily);

} // namespace fusion::dist
