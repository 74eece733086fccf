#include "Frontend/Unlowered.h"

#include "Dialect/Field/Field.h"

namespace fusion::frontend {

/// The user's word for an op that is not lowered; else an empty string.
static std::string featureOf(Operation *op) {
  using namespace field;
  if (isa<InterpOp, SolveOp>(op))
    return quote(op->getName().stripDialect());
  auto axis = dyn_cast<AxisOp>(op);
  return axis && axis.getKind() == AxisKind::linked ? "a 'linked' axis" : "";
}

void refuseUnlowered(ModuleOp module, const Sources &sources, Reporter &reporter) {
  module.walk([&](Operation *op) {
    std::string feature = featureOf(op);
    if (feature.empty())
      return;
    auto loc = cast<FileLineColLoc>(op->getLoc());
    auto file = std::ranges::find(sources.files, loc.getFilename().str(), &SourceFile::name);
    reporter.report({&*file, loc.getLine(), loc.getColumn()}, tag::unsupported,
                    feature + " is not supported yet",
                    {"the spec is valid, but this version of fusionc cannot compile it"});
  });
}

} // namespace fusion::frontend
