// Checks a spec's declarations, and fills a module with the program that they describe.
#pragma once

#include "Frontend/Program/Sources.h"

#include "mlir/IR/BuiltinOps.h"

namespace fusion::frontend {

/// The text of each param that is fixed at compile time, by its name.
using Defines = std::map<std::string, std::string>;

class Index;

struct Wishes {
  Defines defines;
  bool library = false;   ///< A host program steers the run.
  Index *index = nullptr; ///< If given, it is filled.
  bool marks = false;     ///< Show where each statement begins and ends.
};

/// The module is sound only if nothing was reported.
void buildProgram(mlir::ModuleOp module, const Sources &sources, const Wishes &wishes,
                  Reporter &reporter);

} // namespace fusion::frontend
