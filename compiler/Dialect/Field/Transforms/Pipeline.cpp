// The order of the passes on the `field` dialect.
#include "Dialect/Field/Passes.h"

#include "mlir/Pass/PassManager.h"

namespace fusion::field {

#define GEN_PASS_DEF_FIELDPIPELINE
#include "Dialect/Field/Passes.h.inc"

namespace {

void addRequiredPasses(OpPassManager &pm) {
  pm.addPass(createExpandEvolve());
  // A fault in a row that is replaced does not count.
  pm.addPass(createMergeEquations());
  // The stores of each stage must skip walls too.
  pm.addPass(createSkipWalls());
  // A fault on a skipped wall does not count. Faults must be found before any optimisation,
  // since whether an overflow is one depends on the axes that the value has in the source.
  pm.addPass(createTrackFaults());
  // A look-up's fault is visible only until it becomes selects.
  pm.addPass(createLowerLists());
  // The passes above copy the types of values that are still `either`; those below assume none.
  pm.addPass(createResolveLocations());
  // Until now a load inside a solve has stood for the unknown, and so could not be forwarded.
  pm.addPass(createLinearize());
  // Coefficients are shifted too.
  pm.addPass(createExpandLinkedShifts());
  pm.addPass(createReuseOperators());
}

void addOptimizations(OpPassManager &pm, bool fma) {
  // A fixed param is forwarded only if its value has been folded to a literal.
  pm.addPass(createSimplify());
  // Before loads are forwarded, or an `else` would read from before the stores of its `then`.
  pm.addPass(createConvertIfs());
  pm.addPass(createForwardLoads());
  // With equal loads made one, formulas merge across statements, and more identities apply.
  pm.addPass(createCleanUp());
  pm.addPass(createSimplify());
  // A branch that has just been removed may have held the only store to a state.
  pm.addPass(createForwardLoads());
  pm.addPass(createCleanUp());
  // Picks share their slices only if their indices have been merged.
  pm.addPass(createPushPicks());
  // While a position is still the sum that was written.
  pm.addPass(createFindDisplacements());
  pm.addPass(createSimplify());
  // What follows changes rounding. It must see every use of a value, to know whether the value
  // is rounded or compared, and whether anything else needs it.
  pm.addPass(createCleanUp());
  pm.addPass(createExpandPowers());
  // This leaves the scalars of nested operators side by side, for the next pass to group.
  pm.addPass(createFactorScalars());
  pm.addPass(createUseReciprocals());
  // Reciprocals make new products, and a product with two uses should stay one.
  pm.addPass(createCleanUp());
  pm.addPass(createDistributeFactors());
  // Last, since the passes above do not look into a fused operation.
  if (fma)
    pm.addPass(createFormFmas());
  // The factors that those passes grouped or negated are new invariants.
  pm.addPass(createSimplify());
  pm.addPass(createHoistInvariants());
  // Values from different branches and loops now stand side by side.
  pm.addPass(createForwardLoads());
  pm.addPass(createCleanUp());
}

struct FieldPipeline : impl::FieldPipelineBase<FieldPipeline> {
  using FieldPipelineBase::FieldPipelineBase;

  void runOnOperation() override {
    OpPassManager pm(ModuleOp::getOperationName());
    buildFieldPipeline(pm, optimize, fma);
    if (failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};

} // namespace

void buildFieldPipeline(OpPassManager &pm, bool optimize, bool fma) {
  addRequiredPasses(pm);
  if (optimize)
    addOptimizations(pm, fma);
  else
    pm.addPass(createCleanUp({.mergeEqual = false}));
}

} // namespace fusion::field
