#include "Frontend/Unlowered.h"

#include "Frontend/Terms/Emitter.h"

namespace fusion::frontend {

/// The user's word for an op that is not lowered; else an empty string.
static std::string featureOf(Operation *op) {
  using namespace field;
  if (auto solve = dyn_cast<SolveOp>(op); solve && solve.getMethod() == Method::response)
    return "'response'";
  auto axis = dyn_cast<AxisOp>(op);
  return axis && axis.getKind() == AxisKind::linked ? "a 'linked' axis" : "";
}

bool isLowerable(ModuleOp module) {
  bool lowerable = true;
  module.walk([&](Operation *op) { lowerable &= featureOf(op).empty(); });
  return lowerable;
}

void refuseUnlowered(ModuleOp module, const Sources &sources, Reporter &reporter) {
  module.walk([&](Operation *op) {
    std::string feature = featureOf(op);
    if (feature.empty())
      return;
    reporter.report(placeOf(op->getLoc(), sources.files), tag::unsupported,
                    feature + " is not supported yet",
                    {"the spec is valid, but this version of fusionc cannot compile it"});
  });
}

} // namespace fusion::frontend
