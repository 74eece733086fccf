#include "Dialect/Dist/Probes.h"

#include "Dialect/Dist/Effects.h"

namespace fusion::dist {

Probes::Probes(ModuleOp module) {
  module.walk([&](field::LoopOp loop) {
    auto stopsTiling = [](Operation *op) {
      return isa<TransformOp, InvertOp, FitOp, DisplaceOp>(op) ? WalkResult::interrupt()
                                                               : WalkResult::advance();
    };
    if (loop.getTime() && !loop.walk(stopsTiling).wasInterrupted())
      follow(loop);
  });
}

void Probes::follow(field::LoopOp loop) {
  size_t rank = 0;
  loop.walk([&](StageOp stage) { rank = std::max(rank, stage.getAxes().size()); });
  DenseSet<const void *> probed;
  auto visit = [&](Operation *op) {
    auto slice = dyn_cast<SliceOp>(op);
    auto load = dyn_cast<field::LoadOp>(op);
    auto stage = op->getParentOfType<StageOp>();
    const bool depends =
        (slice && storedDims(slice.getSource()).size() == rank) ||
        (load && probed.contains(load.getStateAttr().getAsOpaquePointer())) ||
        llvm::any_of(op->getOperands(), [&](Value v) { return probed.contains(resourceOf(v)); });
    if (!depends || (stage && stage.getAxes().size() == rank))
      return;
    if (stage)
      followers.insert(stage);
    if (auto store = dyn_cast<field::StoreOp>(op))
      probed.insert(store.getStateAttr().getAsOpaquePointer());
    for (Value result : op->getResults())
      probed.insert(resourceOf(result));
    for (Value operand : op->getOperands())
      if (hasEffect<MemoryEffects::Write>(op, operand))
        probed.insert(resourceOf(operand));
  };
  for (size_t known = SIZE_MAX; std::exchange(known, probed.size()) != probed.size();)
    loop.walk(visit);
}

} // namespace fusion::dist
