// Which values must keep their exact bits.
#pragma once

#include "Dialect/Field/Field.h"

namespace fusion::field {

/// The values that flow into an op where a change in the last bit can change the result by far
/// more: rounding, a comparison, a branch cut, or the edge of a function's domain. `floor(k/49)`
/// and `sqrt(u*u - v*v)` are examples. A product whose sign alone is tested is not among them.
/// Flow through a store is not followed, nor that through a reduction to a scalar threshold.
DenseSet<Value> findSensitiveValues(Operation *root);

} // namespace fusion::field
