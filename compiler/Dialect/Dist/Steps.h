// The ops that a `dist.slices` holds, and what each needs of a slice.
#pragma once

#include "Dialect/Dist/Axes.h"

namespace fusion::dist {

/// On a step: `StepShape::whole`, `indivisible` and `bytes` of the runtime.
constexpr StringLiteral wholeAttrName = "dist.whole";
constexpr StringLiteral indivisibleAttrName = "dist.indivisible";
constexpr StringLiteral bytesAttrName = "dist.bytes";
/// On a step: it reduces to a scalar, of which each thread has a part.
constexpr StringLiteral partialsAttrName = "dist.partials";
/// On a slab of a `dist.slices`: its number, and its first and last step.
constexpr StringLiteral slabAttrName = "dist.slab";

/// Whether an op works along lines, and so runs only as a step. Stages may join such ops.
bool isLineStep(Operation *op);

/// The axis of such an op's lines.
StringAttr lineAxisOf(Operation *step);

/// The axes of a step's points, in storage order, and how far those reach.
Dims dimsOfStep(Operation *step);
Extents extentsOfStep(Operation *step, const Axes &axes);

/// The buffers that a step writes or accumulates into.
SmallVector<Value> outputsOfStep(Operation *step);

} // namespace fusion::dist
