// Complex arithmetic as real arithmetic on pairs.
#pragma once

#include "Dialect/Field/Field.h"

namespace fusion {

/// The real or imaginary part of a complex scalar, straight from its maker if that is in sight.
Value partOf(ImplicitLocOpBuilder &builder, Value number, bool imaginary);

/// A map on complex scalars, or null if only the library can do it. With `dropZeros`, a part that
/// is a literal zero costs no operations, though the sign of a zero result may then differ.
Value lowerComplex(ImplicitLocOpBuilder &builder, field::MapKind kind, ValueRange inputs,
                   bool dropZeros);

} // namespace fusion
