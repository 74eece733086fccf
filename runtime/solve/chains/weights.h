// The weights of a diagonal, from an operator's inputs.
#pragma once

#include "solve/chains/form.h"

namespace fusion::solve::chains {

/// Collective. Sets the owned points of a model of the diagonal's carrier. Where there is no row
/// they are those of the identity.
void weigh(const Operator &op, const Form &form, const Diagonal &diagonal, const Array &weights);

} // namespace fusion::solve::chains
