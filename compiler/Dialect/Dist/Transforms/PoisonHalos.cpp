#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_POISONHALOS
#include "Dialect/Dist/Passes.h.inc"

namespace {

struct PoisonHalos : impl::PoisonHalosBase<PoisonHalos> {
  void runOnOperation() override {
    getOperation().walk([](SweepOp sweep) {
      SetVector<Value> stale;
      for (Operation &op : *sweep.getBody()) {
        if (auto halo = dyn_cast<HaloOp>(op))
          stale.remove(halo.getBuffer());
        else
          stale.insert_range(outputsOf(cast<StageOp>(op)));
      }
      OpBuilder builder(sweep.getContext());
      builder.setInsertionPointAfter(sweep);
      for (Value buffer : stale)
        if (bufferOf(buffer).getStorage() != Storage::computed)
          PoisonOp::create(builder, sweep.getLoc(), buffer);
    });
  }
};

} // namespace
} // namespace fusion::dist
