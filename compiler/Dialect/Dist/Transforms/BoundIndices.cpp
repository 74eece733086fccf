#include "Dialect/Dist/Axes.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_BOUNDINDICES
#include "Dialect/Dist/Passes.h.inc"

namespace {

Value bound(Value index, Dim dim, bool wraps, field::PickOp pick) {
  OpBuilder builder(pick);
  // Among the declarations, an axis may be defined later than the index.
  if (!pick->getParentOfType<field::DeclarationsOp>())
    builder.setInsertionPointAfterValue(index);
  Location loc = pick.getLoc();
  auto map = [&](field::MapKind kind, Value left, Value right) {
    return field::createMap(builder, loc, kind, {left, right});
  };
  Value count = createCount(builder, loc, dim);
  if (wraps)
    return map(field::MapKind::mod, index, count);
  Value last = map(field::MapKind::sub, count, createIndexConstant(builder, loc, 1));
  Value raised = map(field::MapKind::max, index, createIndexConstant(builder, loc, 0));
  return map(field::MapKind::min, raised, last);
}

struct BoundIndices : impl::BoundIndicesBase<BoundIndices> {
  void runOnOperation() override {
    Axes axes(getOperation());
    getOperation().walk([&](field::PickOp pick) {
      ArrayRef<Dim> dims = field::dimsOf(pick.getInput());
      auto picked = pick.getAxes().getAsRange<StringAttr>();
      for (auto [axis, index] : llvm::zip(picked, pick.getIndicesMutable()))
        index.set(bound(index.get(), dims[positionOf(dims, axis)], axes.wraps(axis), pick));
    });
  }
};

} // namespace
} // namespace fusion::dist
