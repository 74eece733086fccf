// Keeps stores off Dirichlet walls.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"

namespace fusion::field {

#define GEN_PASS_DEF_SKIPWALLS
#include "Dialect/Field/Passes.h.inc"

namespace {

struct SkipWalls : impl::SkipWallsBase<SkipWalls> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    getOperation().walk([&](StoreOp store) {
      FormulaBuilder builder(store);
      if (Value inside = builder.offWalls(symbols.lookup<StateOp>(store.getState()), symbols))
        store.getWhereMutable().assign(builder.both(store.getWhere(), inside));
    });
  }
};

} // namespace
} // namespace fusion::field
