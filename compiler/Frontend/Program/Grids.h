// The declarations of axes.
#pragma once

#include "Frontend/Program/Program.h"

namespace fusion::frontend {

/// Declares the axis `name = call` of a grid, and emits what gives it its extent.
const Axis *declareAxis(Program &program, const Reader &reader, const ast::Name &name,
                        const ast::Expr &call);

/// Declares the modes of `base` for a filter's own use.
const Axis *declareFilterModes(Program &program, const ast::Name &name, const Axis *base);

} // namespace fusion::frontend
