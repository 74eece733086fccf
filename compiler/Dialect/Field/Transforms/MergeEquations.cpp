// Leaves one equation for each unknown of a solve.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"

namespace fusion::field {

#define GEN_PASS_DEF_MERGEEQUATIONS
#include "Dialect/Field/Passes.h.inc"

namespace {

void mergeInto(EquationOp earlier, EquationOp later) {
  FormulaBuilder builder(earlier);
  builder.setLoc(later.getLoc());
  if (!later.getWhere()) {
    earlier->setOperands(later.getValue());
    return;
  }
  auto holds = [&](Value where) { return builder.where(where, builder.boolean(true)); };
  Value replaces = holds(later.getWhere());
  earlier.getValueMutable().assign(
      builder.map(MapKind::select, {replaces, later.getValue(), earlier.getValue()}));
  if (earlier.getWhere())
    earlier.getWhereMutable().assign(
        builder.map(MapKind::logical_or, {holds(earlier.getWhere()), replaces}));
}

struct MergeEquations : impl::MergeEquationsBase<MergeEquations> {
  void runOnOperation() override {
    getOperation().walk([](SolveOp solve) {
      DenseMap<Attribute, EquationOp> firsts;
      auto equations = llvm::to_vector(solve.getOps<EquationOp>());
      for (EquationOp equation : equations)
        equation->moveBefore(solve.getBody(), solve.getBody()->end());
      for (EquationOp equation : equations) {
        auto [first, isNew] = firsts.try_emplace(equation.getStateAttr(), equation);
        if (isNew)
          continue;
        mergeInto(first->second, equation);
        equation.erase();
      }
    });
  }
};

} // namespace
} // namespace fusion::field
