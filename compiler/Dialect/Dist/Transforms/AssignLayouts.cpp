#include "Dialect/Dist/Advection.h"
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

/// The axes of all the arrays that the runtime is given for an op, which share a layout.
Dims allDimsOf(Operation *op, const SymbolTable &symbols) {
  SmallVector<Type> types(op->getResultTypes());
  llvm::append_range(types, op->getOperandTypes());
  if (auto setUp = dyn_cast<field::SetOperatorOp>(op)) {
    auto system = symbols.lookup<field::SystemOp>(setUp.getSystem());
    for (auto rows : system.getUnknowns().getAsRange<field::RowsAttr>())
      types.push_back(symbols.lookup<field::StateOp>(rows.getState().getAttr()).getType());
  }
  Dims all;
  for (Type type : types)
    llvm::append_range(all, field::dimsOf(type));
  return all;
}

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

/// For a program with too many layouts to derive one more: a general interpolation can gather.
void generalise(field::DisplaceOp displace) {
  ImplicitLocOpBuilder b(displace.getLoc(), displace);
  ArrayRef<Dim> dims = field::dimsOf(displace);
  Value coordinate = field::ProfileOp::create(
      b, field::valueType(b.getF64Type(), dims[positionOf(dims, displace.getAxisAttr())]),
      field::Profile::coordinate);
  Value position =
      field::createMap(b, b.getLoc(), field::MapKind::add, {coordinate, displace.getDistance()});
  displace->replaceAllUsesWith(field::InterpOp::create(
      b, displace.getType(), displace.getInterpolant(), displace.getDegree(), displace.getInput(),
      b.getArrayAttr(displace.getAxisAttr()), position));
  displace.erase();
}

struct AssignLayouts : impl::AssignLayoutsBase<AssignLayouts> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    Families families;
    SymbolTable symbols(module);
    SmallVector<Operation *> transforms;
    module.walk([&](Operation *op) {
      if (auto state = dyn_cast<field::StateOp>(op))
        families.join(field::dimsOf(state.getType()));
      for (Value result : op->getResults())
        families.join(field::dimsOf(result));
      bool isTransform = isa<field::FftOp, field::IfftOp, field::FilterOp>(op);
      if (isTransform || isa<field::InterpOp, field::SetOperatorOp>(op))
        families.join(allDimsOf(op, symbols));
      if ((isTransform || advectedAxes(op)) && !op->getParentOfType<field::DeclarationsOp>())
        transforms.push_back(op);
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
    const Axes axes(module);
    module.walk([&](field::DisplaceOp displace) {
      if (!displace->hasAttr(choicesAttrName) && axes.maySplit(displace.getAxisAttr(), displace))
        generalise(displace);
    });
  }
};

} // namespace
} // namespace fusion::dist
