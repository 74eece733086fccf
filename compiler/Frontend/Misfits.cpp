#include "Frontend/Misfits.h"

#include "Dialect/Field/Passes.h"
#include "Frontend/Terms/Emitter.h"

#include "mlir/Pass/PassManager.h"

namespace fusion::frontend {

void refuseMisfits(ModuleOp module, const Sources &sources, Reporter &reporter) {
  auto namesMethod = [](field::SolveOp solve) {
    return solve.getMethod() == field::Method::automatic ? WalkResult::advance()
                                                         : WalkResult::interrupt();
  };
  if (!module.walk(namesMethod).wasInterrupted())
    return;
  const ScopedDiagnosticHandler handler(module.getContext(), [&](mlir::Diagnostic &error) {
    Notes notes;
    for (mlir::Diagnostic &note : error.getNotes())
      notes.emplace_back(note.str());
    reporter.report(placeOf(error.getLocation(), sources.files), tag::solve, error.str(), notes);
  });
  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  field::buildFieldPipeline(passes, false, false);
  const OwningOpRef<ModuleOp> copy = module.clone();
  std::ignore = passes.run(*copy);
}

} // namespace fusion::frontend
