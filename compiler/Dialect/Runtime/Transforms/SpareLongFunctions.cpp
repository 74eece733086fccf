#include "Dialect/Runtime/Passes.h"

namespace fusion::rt {

#define GEN_PASS_DEF_SPARELONGFUNCTIONS
#include "Dialect/Runtime/Passes.h.inc"

namespace {

/// The calls of the runtime that a function makes itself. A closure is compiled apart.
unsigned callsOf(func::FuncOp function) {
  unsigned calls = 0;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto call = dyn_cast<CallOp>(op);
    calls += call && !call.getPure();
    return isa<ClosureOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return calls;
}

struct SpareLongFunctions : impl::SpareLongFunctionsBase<SpareLongFunctions> {
  using Base::Base;

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function.isPublic() && callsOf(function) > mostCalls)
        function->setAttr(unoptimizedAttrName, UnitAttr::get(&getContext()));
  }
};

} // namespace
} // namespace fusion::rt
