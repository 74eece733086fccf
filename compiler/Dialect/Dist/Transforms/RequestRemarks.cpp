#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_REQUESTREMARKS
#include "Dialect/Dist/Passes.h.inc"

namespace {

struct RequestRemarks : impl::RequestRemarksBase<RequestRemarks> {
  void runOnOperation() override {
    getOperation()->setAttr("fusion.explain", UnitAttr::get(&getContext()));
  }
};

} // namespace
} // namespace fusion::dist
