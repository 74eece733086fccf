// Whether a stencil is its own transpose.
#pragma once

#include "Dialect/Field/Systems/Operator.h"

namespace fusion::field {

/// Whether each point weighs a neighbour as that neighbour weighs it, away from walls and masks and
/// whatever the fields and params hold. The operator has no links.
///
/// The coefficients are evaluated with an arbitrary number for all that is not arithmetic, so a
/// symmetry that rests on other identities is missed. No method relies on the answer.
bool hasSymmetricStencil(const Operator &op);

} // namespace fusion::field
