// The libraries that only some programs need, so that a project can be built without the others.
#include "Emit/Emit.h"

namespace fusion::emit {

/// Empty if the runtime serves the call by itself.
static StringRef libraryOf(StringRef callee) {
  return llvm::StringSwitch<StringRef>(callee)
      .StartsWith("elementary::", "sleef")
      .Case("declare_transform", "fftw")
      .Case("declare_solver", "fftw") // For the `spectral` method, which a launch may choose.
      .Default("");
}

LogicalResult printLibraries(ModuleOp module, raw_ostream &out) {
  std::set<StringRef> libraries;
  module.walk([&](rt::CallOp call) { libraries.insert(libraryOf(call.getCallee())); });
  libraries.erase("");
  for (StringRef library : libraries)
    out << library << "\n";
  return success();
}

} // namespace fusion::emit
