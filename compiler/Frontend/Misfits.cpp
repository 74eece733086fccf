#include "Frontend/Misfits.h"

#include "Dialect/Field/Passes.h"
#include "Frontend/Terms/Emitter.h"

#include "mlir/Pass/PassManager.h"

namespace fusion::frontend {

/// PETSc's arithmetic depends on the split. Where it is only a fall-back, the program warns
/// instead.
static void warnOfPetsc(field::SystemOp system, const Sources &sources, Reporter &reporter) {
  using enum field::Method;
  const StringRef first = cast<StringAttr>(system.getMethods()[0]).getValue();
  if (!llvm::is_contained({direct, petsc, lowrank, bddc, fetidp}, field::symbolizeMethod(first)))
    return;
  reporter.report(placeOf(system.getLoc(), sources.files), tag::notReproducible,
                  quote(first) + " runs in PETSc, so its last bits depend on the ranks and threads",
                  {system.getAutomatic()
                       ? "no other method fits this equation; 'fusionc explain' says why"
                       : "'spectral', 'banded' and 'multigrid' are reproducible, where they fit"});
}

void checkMethods(ModuleOp module, bool reproducible, const Sources &sources, Reporter &reporter) {
  if (!module.walk([](field::SolveOp) { return WalkResult::interrupt(); }).wasInterrupted())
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
  if (succeeded(passes.run(*copy)) && reproducible)
    for (auto system : copy.get().getOps<field::SystemOp>())
      warnOfPetsc(system, sources, reporter);
}

} // namespace fusion::frontend
