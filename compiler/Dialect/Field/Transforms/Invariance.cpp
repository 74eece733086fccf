#include "Dialect/Field/Transforms/Invariance.h"

#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

Invariance::Invariance(Operation *root) { visit(root->getRegion(0).front()); }

void Invariance::visit(Block &block) {
  ++stretch;
  for (Value argument : block.getArguments())
    levels[argument] = storedByLoop.size();
  for (Operation &op : block) {
    stretches[&op] = stretch;
    if (auto load = dyn_cast<LoadOp>(op)) {
      // Whatever an inner loop stores, the loops around it store too.
      levels[load] = llvm::count_if(storedByLoop, [&](const DenseSet<StringAttr> &stored) {
        return stored.contains(load.getStateAttr().getAttr());
      });
      continue;
    }
    if (isFormula(&op)) {
      unsigned level = 0;
      for (Value operand : op.getOperands())
        level = std::max(level, levelOf(operand));
      levels[op.getResult(0)] = level;
      continue;
    }
    for (Value result : op.getResults())
      levels[result] = storedByLoop.size();
    bool loops = isLoop(&op);
    if (loops)
      storedByLoop.push_back(statesStoredIn(&op));
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        visit(inner);
    if (auto fence = op.getAttrOfType<IntegerAttr>(fenceAttrName))
      for (Operation *inner : opsInOrder(&op))
        for (Value result : inner->getResults())
          if (unsigned &level = levels[result]; level >= fence.getInt())
            level = std::max<unsigned>(level, storedByLoop.size());
    if (loops)
      storedByLoop.pop_back();
    ++stretch;
  }
}

} // namespace fusion::field
