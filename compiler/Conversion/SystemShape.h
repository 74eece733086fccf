// Writes a `field.system` as the structures of `fusion/solve.h`.
#pragma once

#include "Dialect/Dist/Axes.h"
#include "Dialect/Runtime/Calls.h"

namespace fusion {

/// The `SystemShape` of the system that `invert` solves, in its layout.
rt::Argument systemShapeOf(dist::InvertOp invert, const dist::Axes &axes);

rt::Argument methodArgumentsOf(dist::SetOperatorOp setUp);

} // namespace fusion
