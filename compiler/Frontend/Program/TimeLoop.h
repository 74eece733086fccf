// The `run` declaration.
#pragma once

#include "Frontend/Program/Outputs.h"
#include "Frontend/Program/Restart.h"
#include "Frontend/Program/Service.h"

namespace fusion::frontend {

/// Emits the time loop, with the records of each output that is not final. Only a library has a
/// `service`.
void emitTimeLoop(Program &program, const Reader &reader, Place place, const ast::Run &run,
                  ArrayRef<Output> outputs, Restart &restart, Service *service);

} // namespace fusion::frontend
