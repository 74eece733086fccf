// The formulas behind the operands of a statement.
#pragma once

#include "Dialect/Field/Field.h"

namespace fusion::field {

/// The values on which an op depends, each after its own operands. The order follows from the
/// formulas alone, not from where they stand. Nothing behind a value is listed if `stopsAt` it.
SmallVector<Value> ancestorsOf(Operation *op, function_ref<bool(Value)> stopsAt = nullptr);

/// Equal for two ops whose operands are the same formulas of the same states, whenever loaded.
using Fingerprint = SmallVector<uintptr_t, 0>;
Fingerprint fingerprintOfOperands(Operation *op);

} // namespace fusion::field
