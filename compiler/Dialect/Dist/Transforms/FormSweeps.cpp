#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Gathering.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Dist/Probes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_FORMSWEEPS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// Why two stages over the same axes cannot share a sweep, or nothing if they can.
StringRef obstacle(StageOp earlier, StageOp later) {
  if (chosenLayout(earlier) != chosenLayout(later))
    return "they work in different layouts";
  if (serialAxesOf(earlier) != serialAxesOf(later))
    return "a reduction to an array shares out other axes among the threads";
  if (needsAllOf(later, earlier) || needsAllOf(earlier, later))
    return "a pick or a boundary rule reads an array that changes";
  if (needDifferentGhosts(earlier, later))
    return "a boundary rule's value changes between them";
  return {};
}

/// The most stages of one sweep. The rims and the cache footprint grow with each.
constexpr size_t mostStages = 32;

struct FormSweeps : impl::FormSweepsBase<FormSweeps> {
  using Base::Base;

  void runOnOperation() override {
    const Probes probes(getOperation());
    auto joins = [&](ArrayRef<StageOp> run, StageOp stage) {
      if (!fuse || run.size() >= mostStages || StageOp(run.front()).getAxes() != stage.getAxes() ||
          probes.separate(run.front(), stage))
        return false;
      for (StageOp earlier : run)
        if (StringRef reason = obstacle(earlier, stage); !reason.empty()) {
          explain(stage, "not fused with the sweep before it: " + reason);
          return false;
        }
      return true;
    };
    auto enclose = [](ArrayRef<StageOp> run) {
      OpBuilder builder(run.front());
      Block &body = *SweepOp::createEmpty(builder, run.front()->getLoc()).getBody();
      for (StageOp stage : run)
        stage->moveBefore(&body, body.end());
    };
    for (Block *block : statementBlocks(getOperation()))
      gatherStages(*block, joins, enclose);
  }
};

} // namespace
} // namespace fusion::dist
