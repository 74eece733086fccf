// Lowers interpolations to fits along each axis, and to the reads that sample their coefficients.
#pragma once

#include "Conversion/StageBuilder.h"

namespace fusion {

/// The scheme of a `field.interp` or `field.displace` along one of the axes of its input.
Value buildScheme(OpBuilder &builder, Operation *op, field::Dim dim);

/// Just before `place`, fits a source that every rank holds whole along the axes of `interp`. Gives
/// the buffer of coefficients.
Value buildFits(field::InterpOp interp, Value source, Operation *place, const dist::Axes &axes);

/// The value at the current point of a stage; or, if there is none, that of a scalar.
Value buildSample(field::InterpOp interp, Value coefficients, StageBuilder *stage);

} // namespace fusion
