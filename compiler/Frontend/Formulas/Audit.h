// The checks on a definition that need no arguments, and so hold even if it is never used.
#pragma once

#include "Frontend/Formulas/Reader.h"

namespace fusion::frontend {

/// Refuses a definition that uses an unknown name, or a `stencil` that is not one. Says whether it
/// uses only pointwise operations and shifts.
bool audit(const Reader &reader, const ast::Let &let);

} // namespace fusion::frontend
