#include "Dialect/Dist/Axes.h"

namespace fusion::dist {

void Extent::include(const Extent &other) {
  low = std::max(low, other.low);
  high = std::max(high, other.high);
  reachLow = std::max(reachLow, other.reachLow);
  reachHigh = std::max(reachHigh, other.reachHigh);
}

Extents unpack(ArrayAttr extents) {
  return llvm::map_to_vector<4>(extents.getAsRange<ExtentAttr>(), [](ExtentAttr extent) {
    return Extent{extent.getLow(), extent.getHigh(), extent.getReachLow(), extent.getReachHigh()};
  });
}

ArrayAttr pack(MLIRContext *context, ArrayRef<Extent> extents) {
  return ArrayAttr::get(context, llvm::map_to_vector(extents, [&](const Extent &e) -> Attribute {
                          return ExtentAttr::get(context, e.low, e.high, e.reachLow, e.reachHigh);
                        }));
}

Axes::Axes(ModuleOp module) {
  for (auto decompose : module.getOps<field::DecomposeOp>())
    layouts.push_back(decompose.getAxes());
  int64_t number = 0;
  for (auto axis : module.getOps<field::AxisOp>()) {
    auto layout = axis->getAttrOfType<IntegerAttr>(layoutAttrName);
    auto choices = axis->getAttrOfType<DenseI64ArrayAttr>(choicesAttrName);
    entries[axis.getSymNameAttr()] = {axis, number++, layout ? layout.getInt() : replicated,
                                      choices ? choices.asArrayRef() : ArrayRef<int64_t>()};
  }
}

IntegerAttr chosenLayout(Operation *op) {
  if (auto sweep = dyn_cast<SweepOp>(op))
    op = sweep.getFirstStage();
  else if (auto stage = op->getParentOfType<StageOp>())
    op = stage;
  return op->getAttrOfType<IntegerAttr>(layoutAttrName);
}

void copyLayout(Operation *from, Operation *to) {
  if (IntegerAttr layout = chosenLayout(from))
    to->setAttr(layoutAttrName, layout);
}

int64_t Axes::layout(ArrayRef<Dim> dims, Operation *user) const {
  if (dims.empty() || user->getParentOfType<field::DeclarationsOp>())
    return replicated;
  IntegerAttr chosen = chosenLayout(user);
  return chosen ? chosen.getInt() : entries.at(dims.front().axis).layout;
}

bool Axes::maySplit(StringAttr axis, Operation *user) const {
  auto splits = [&](int64_t number) { return llvm::is_contained(layouts[number], axis); };
  int64_t own = layout(Dim{axis}, user);
  return own != replicated &&
         (splits(own) || (!chosenLayout(user) && llvm::any_of(choices(axis), splits)));
}

StringAttr Axes::base(StringAttr axis) const {
  field::AxisKind kind = op(axis).getKind();
  bool modes = kind == field::AxisKind::modes || kind == field::AxisKind::half_modes;
  return modes ? op(axis).getPartnerAttr() : axis;
}

bool Axes::isForeign(ArrayAttr layout, ArrayRef<Dim> dims) const {
  return llvm::any_of(layout.getAsRange<StringAttr>(), [&](StringAttr split) {
    return !field::pointsAlong(dims, split) && llvm::any_of(dims, [&](Dim dim) {
      return base(dim.axis) == base(split) && !isHidden(dim.axis) &&
             !llvm::is_contained(layout, dim.axis);
    });
  });
}

int64_t Axes::phase(Dim dim) const {
  if (dim.points == Points::Whole)
    return 0;
  return op(dim.axis).getKind() == field::AxisKind::cells ? -1 : 1;
}

bool Axes::onEnds(Dim dim) const {
  return (op(dim.axis).getKind() == field::AxisKind::cells) == (dim.points == Points::Half);
}

std::pair<bool, bool> Axes::dirichletWalls(Dim dim, ArrayAttr rules) const {
  field::RuleAttr rule = ruleAlong(rules, dim.axis);
  if (!rule || !onEnds(dim))
    return {false, false};
  return {rule.getLow() == field::RuleKind::dirichlet,
          rule.getHigh() == field::RuleKind::dirichlet};
}

Extent Axes::own(Dim dim) const {
  int64_t reach = onEnds(dim) ? 0 : -1;
  return {0, 0, reach, reach};
}

Extents Axes::own(ArrayRef<Dim> dims) const {
  return llvm::map_to_vector<4>(dims, [&](Dim dim) { return own(dim); });
}

field::RuleAttr ruleAlong(ArrayAttr rules, StringAttr axis) {
  for (auto rule : rules.getAsRange<field::RuleAttr>())
    if (rule.getAxis() == axis)
      return rule;
  return {};
}

} // namespace fusion::dist
