// Keeps stores and equations off Dirichlet walls.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/Assignment.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"

namespace fusion::field {

#define GEN_PASS_DEF_SKIPWALLS
#include "Dialect/Field/Passes.h.inc"

namespace {

struct SkipWalls : impl::SkipWallsBase<SkipWalls> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    getOperation().walk([&](Assignment assignment) {
      FormulaBuilder builder(assignment);
      if (Value inside = builder.offWalls(assignment.stateIn(symbols), symbols))
        assignment.setWhere(builder.both(assignment.getWhere(), inside));
    });
  }
};

} // namespace
} // namespace fusion::field
