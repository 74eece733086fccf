#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Passes.h"

#include "mlir/IR/Iterators.h"

namespace fusion::dist {

#define GEN_PASS_DEF_INFEREXTENTS
#include "Dialect/Dist/Passes.h.inc"

namespace {

class Inference {
public:
  explicit Inference(ModuleOp module) : axes(module) {}

  /// Takes ops in reverse, so that all the readers of a temporary come before its writer.
  void visit(Operation *op) {
    if (auto stage = dyn_cast<StageOp>(op))
      widen(stage);
    for (const Footprint &footprint : footprintsOf(op, axes)) {
      Value source = footprint.operand->get();
      ArrayRef<Dim> dims = storedDims(source);
      need(bufferOf(source), dims, footprint.extents);
      if (auto view = source.getDefiningOp<ViewOp>())
        for (Value given : view.getGivens()) {
          need(bufferOf(given), dims, onBothSides(footprint.extents, source));
          need(bufferOf(given), dims, axes.own(dims));
        }
    }
  }

private:
  /// On a short axis, a ghost's mirror image can lie past the far end, under that end's rule.
  static Extents onBothSides(Extents extents, Value view) {
    for (auto [dim, extent] : llvm::zip(storedDims(view), extents))
      if (field::RuleAttr rule = ruleAlong(bufferOf(view).getRules(), dim.axis);
          rule && rule.getLow() != rule.getHigh())
        extent.include({extent.high, extent.low, extent.reachHigh, extent.reachLow});
    return extents;
  }

  /// Adds to what is needed of a buffer, along those of `dims` that it has.
  static void need(BufferOp buffer, ArrayRef<Dim> dims, ArrayRef<Extent> extents) {
    if (buffer.getStorage() != Storage::computed)
      return;
    ArrayRef<Dim> own = storedDims(buffer);
    Extents needed = buffer.getExtents() ? unpack(*buffer.getExtents()) : Extents(own.size());
    for (auto [dim, extent] : llvm::zip(own, needed))
      extent.include(extents[positionOf(dims, dim.axis)]);
    buffer.setExtentsAttr(pack(buffer.getContext(), needed));
  }

  static void widen(StageOp stage) {
    Extents extents = unpack(stage.getExtents());
    for (Value output : outputsOf(stage))
      if (ArrayAttr needed = bufferOf(output).getExtentsAttr())
        for (auto [dim, extent] : llvm::zip(storedDims(output), unpack(needed)))
          extents[stage.positionOf(dim.axis)] = extent;
    stage.setExtentsAttr(pack(stage.getContext(), extents));
  }

  Axes axes;
};

struct InferExtents : impl::InferExtentsBase<InferExtents> {
  void runOnOperation() override {
    Inference inference(getOperation());
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [&](Operation *op) { inference.visit(op); });
  }
};

} // namespace
} // namespace fusion::dist
