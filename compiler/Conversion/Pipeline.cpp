// The order of all the passes, and the reason for each constraint on it.
#include "Conversion/Passes.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Field/Passes.h"
#include "Dialect/Runtime/Passes.h"

#include "mlir/Transforms/Passes.h"

namespace fusion {
namespace {

enum class Level : std::uint8_t { Field, Dist, Loops };

struct Options : PassPipelineOptions<Options> {
  Option<bool> optimize{*this, "optimize", llvm::cl::desc("Run the optional passes"),
                        llvm::cl::init(true)};
  Option<unsigned> vectorBits{*this, "vector-bits", llvm::cl::desc("The target's vector width"),
                              llvm::cl::init(256)};
  Option<unsigned> registers{*this, "registers", llvm::cl::desc("The target's vector registers"),
                             llvm::cl::init(16)};
  Option<bool> fma{*this, "fma", llvm::cl::desc("The target has fused multiply-add"),
                   llvm::cl::init(true)};
  Option<bool> debug{*this, "debug", llvm::cl::desc("Check bounds, and poison stale margins")};
  Option<bool> reproducible{*this, "reproducible", llvm::cl::desc("Free sums from their order")};
  Option<bool> single{*this, "single", llvm::cl::desc("Keep fields in single precision")};
  Option<bool> tileTime{*this, "tile-time", llvm::cl::desc("Tile across time steps"),
                        llvm::cl::init(true)};
  Option<bool> explain{*this, "explain", llvm::cl::desc("Remark on each decision")};
  Option<Level> stopAfter{*this, "stop-after", llvm::cl::desc("The last level to make"),
                          llvm::cl::init(Level::Loops),
                          llvm::cl::values(clEnumValN(Level::Field, "field", "Whole arrays"),
                                           clEnumValN(Level::Dist, "dist", "Stages and halos"),
                                           clEnumValN(Level::Loops, "loops", "Loops and calls"))};

  unsigned lanes() const { return optimize && !debug ? vectorBits / 64 : 1; }
};

void addStages(OpPassManager &pm, const Options &options) {
  if (options.optimize)
    pm.addPass(dist::createOrderFields());
  // Whether a pick must gather, and a read needs a halo, depends on the layout.
  pm.addPass(dist::createAssignLayouts());
  pm.addPass(dist::createBoundIndices());
  if (options.optimize) {
    // A condition that has become bounds must not be given a buffer.
    pm.addPass(dist::createWhereToBounds());
    pm.addPass(createCSEPass());
    // Nothing merges arrays after this.
    pm.addPass(dist::createSinkFeet());
  }
  // Nothing copies or merges the tables after this, so a pick and its gather read the same ones.
  pm.addPass(dist::createTabulateIndices());
  pm.addPass(dist::createChooseStorage({.optimize = options.optimize}));
  pm.addPass(createFieldToDist());
  // Before its result could be given another layout than the field.
  pm.addPass(dist::createDisplaceInPlace());
  // Each reduction still has a stage of its own, and no later pass rewrites arithmetic.
  if (options.reproducible)
    pm.addPass(dist::createReproduceReductions());
  // Stages are compared by the identity of their bounds, and reads by that of their views.
  pm.addPass(createCSEPass());
  pm.addPass(dist::createChooseLayouts());
  // A copy in another layout is a reader too, whose needs pass on to the original.
  pm.addPass(dist::createInsertRedistributions());
  // Each temporary still has a stage of its own, whose points are those that its readers need.
  pm.addPass(dist::createInferExtents());
  if (options.optimize) {
    pm.addPass(dist::createNarrowTemporaries());
    pm.addPass(dist::createMergeStages());
    pm.addPass(createCSEPass());
    // Merging may have left a transform's result with just one reader.
    pm.addPass(dist::createFuseTransforms());
  }
}

void addSchedule(OpPassManager &pm, const Options &options) {
  // The stages that copy back can share a sweep with the others.
  pm.addPass(dist::createCopyBack({.narrowOnly = options.optimize}));
  // The stages that no slices take are left for sweeps.
  pm.addPass(dist::createFormSlices({.fuse = options.optimize}));
  pm.addPass(dist::createFormSweeps({.fuse = options.optimize}));
  // A swap would end a sweep, so it is placed once the sweeps are known.
  if (options.optimize)
    pm.addPass(dist::createDoubleBuffer());
  // Twins and fusion change which buffer is read when, so halos come after them.
  pm.addPass(dist::createInferHalos({.optimize = options.optimize}));
  pm.addPass(dist::createSkewSweeps());
  if (options.lanes() > 1) {
    pm.addPass(dist::createMarkStreams());
    pm.addPass(dist::createPairRows({.registers = options.registers}));
  }
  if (options.optimize) {
    pm.addPass(dist::createOverlapTransposes());
    pm.addPass(dist::createOverlapReductions());
  }
  // Slabs and copies are all known, and nothing has yet counted bytes for the runtime.
  if (options.single)
    pm.addPass(dist::createNarrowBuffers());
  // Once no other pass will move a transform, or look for the stages in one.
  if (options.optimize)
    pm.addPass(dist::createRelayTransforms());
  // Nothing moves an op after this. With `debug`, a failed check must name its own step.
  if (options.optimize && options.tileTime && !options.debug)
    pm.addPass(dist::createTileTime());
  if (options.debug)
    pm.addPass(dist::createPoisonHalos());
  // Every use of every buffer is now in place.
  pm.addPass(dist::createPlanBuffers());
  if (options.explain)
    pm.addPass(dist::createExplainSchedule({.lanes = options.lanes()}));
}

void addLoops(OpPassManager &pm, const Options &options) {
  pm.addPass(createStagesToLoops({.checkBounds = options.debug}));
  pm.addPass(createMapsToArith());
  // Complex arithmetic is now that of pairs of reals.
  if (options.single)
    pm.addPass(rt::createNarrowArithmetic());
  pm.addPass(createDistToRuntime());
  pm.addPass(rt::createSpareLongFunctions());
  // With `debug`, a load must stay behind its check.
  if (options.lanes() == 1)
    return;
  // Equal constants must be one value before the addresses that use them can be.
  pm.addPass(createCSEPass());
  pm.addPass(createLoopInvariantCodeMotionPass());
  pm.addPass(rt::createVectorize({.lanes = options.lanes(), .explain = options.explain}));
  pm.addPass(createCSEPass());
}

void build(OpPassManager &pm, const Options &options) {
  if (options.explain)
    pm.addPass(dist::createRequestRemarks());
  field::buildFieldPipeline(pm, options.optimize, options.fma);
  if (options.stopAfter == Level::Field)
    return;
  addStages(pm, options);
  addSchedule(pm, options);
  if (options.stopAfter == Level::Loops)
    addLoops(pm, options);
}

} // namespace

void registerPipeline() {
  PassPipelineRegistration<Options>("fusion-pipeline", "From the front end's output to loops",
                                    build);
}

} // namespace fusion
