// Params, and the values that `--define` fixes them at.
#pragma once

#include "Frontend/Program/Program.h"

namespace fusion::frontend {

/// Declares a param's state and emits what sets it. `given` is null unless the param is fixed.
Term declareParam(Program &program, const Reader &reader, const ast::Param &param,
                  const std::string *given);

} // namespace fusion::frontend
