#include "Dialect/Dist/LayoutChoices.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_ASSIGNLAYOUTS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// Sets of axes that meet in some array.
class Families {
public:
  void join(ArrayRef<Dim> dims) {
    for (Dim dim : dims)
      if (StringAttr root = of(dim.axis), first = of(dims.front().axis); root != first)
        parents[root] = first;
  }

  /// The axis that stands for the family.
  StringAttr of(StringAttr axis) const {
    while (StringAttr parent = parents.lookup(axis))
      axis = parent;
    return axis;
  }

private:
  DenseMap<StringAttr, StringAttr> parents;
};

void deriveDecompositions(ModuleOp module, const Families &families) {
  llvm::MapVector<StringAttr, field::StateOp> largest;
  for (auto state : module.getOps<field::StateOp>()) {
    if (state.getOrder().empty())
      continue;
    field::StateOp &known = largest[families.of(cast<StringAttr>(state.getOrder()[0]))];
    if (!known || state.getOrder().size() > known.getOrder().size())
      known = state;
  }
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  for (auto [number, entry] : llvm::enumerate(largest)) {
    std::string name = number == 0 ? "auto" : "auto" + std::to_string(number + 1);
    field::DecomposeOp::create(builder, entry.second.getLoc(), name, entry.second.getOrder());
  }
}

struct AssignLayouts : impl::AssignLayoutsBase<AssignLayouts> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    Families families;
    SmallVector<Operation *> transforms;
    module.walk([&](Operation *op) {
      if (auto state = dyn_cast<field::StateOp>(op))
        families.join(field::dimsOf(state.getType()));
      for (Value result : op->getResults())
        families.join(field::dimsOf(result));
      if (isa<field::FftOp, field::IfftOp, field::FilterOp>(op)) {
        Dims all(field::dimsOf(op->getResult(0)));
        for (Value operand : op->getOperands())
          llvm::append_range(all, field::dimsOf(operand));
        families.join(all);
        if (!op->getParentOfType<field::DeclarationsOp>())
          transforms.push_back(op);
      }
    });
    if (module.getOps<field::DecomposeOp>().empty())
      deriveDecompositions(module, families);

    llvm::MapVector<StringAttr, SmallVector<Operation *>> transformsOf;
    for (Operation *op : transforms)
      transformsOf[families.of(field::dimsOf(op->getResult(0))[0].axis)].push_back(op);

    DenseMap<StringAttr, int64_t> layouts;
    for (auto [number, decompose] : llvm::enumerate(module.getOps<field::DecomposeOp>())) {
      bool used = false;
      for (auto axis : decompose.getAxes().getAsRange<StringAttr>())
        used |= layouts.try_emplace(families.of(axis), number).second ||
                transformsOf.contains(families.of(axis));
      if (!used)
        explain(decompose, "not used: an earlier decomposition lays out these arrays");
    }
    Builder builder(module);
    for (auto axis : module.getOps<field::AxisOp>())
      if (auto found = layouts.find(families.of(axis.getSymNameAttr())); found != layouts.end())
        axis->setAttr(layoutAttrName, builder.getI64IntegerAttr(found->second));
    for (auto &[root, ops] : transformsOf)
      if (layouts.contains(root))
        offerLayouts(module, ops, [&](StringAttr axis) { return families.of(axis) == root; });
  }
};

} // namespace
} // namespace fusion::dist
