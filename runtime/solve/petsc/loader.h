// Loads the plug-in, and with it PETSc, when a solve first needs them.
#pragma once

#include "comm/communicator.h"
#include "solve/petsc/engine.h"

namespace fusion::solve::petsc {

/// Collective. If any rank cannot load it, all throw a `Failure`.
const Plugin &load_plugin(Communicator &ranks);

} // namespace fusion::solve::petsc
