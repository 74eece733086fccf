// Lowers `field.fft`, `field.ifft` and `field.filter`.
#pragma once

#include "Conversion/StageBuilder.h"

namespace fusion {

/// Makes a `dist.transform` before `op`, whose first stage computes the operand over `dims`, and
/// gives the buffer that its second stage fills.
Value buildTransform(Operation *op, ArrayRef<field::Dim> dims, StringRef resultName,
                     const Holdings &holdings, const dist::Axes &axes);

} // namespace fusion
