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
  auto layouts = llvm::to_vector(module.getOps<field::DecomposeOp>());
  int64_t number = 0;
  for (auto axis : module.getOps<field::AxisOp>()) {
    auto layout = axis->getAttrOfType<IntegerAttr>(layoutAttrName);
    StringAttr name = axis.getSymNameAttr();
    bool splits = layout && llvm::is_contained(layouts[layout.getInt()].getAxes(), name);
    entries[name] = {axis, number++, layout ? layout.getInt() : replicated, splits};
  }
}

int64_t Axes::layout(ArrayRef<Dim> dims, Operation *user) const {
  if (dims.empty() || user->getParentOfType<field::DeclarationsOp>())
    return replicated;
  return entries.at(dims.front().axis).layout;
}

bool Axes::maySplit(StringAttr axis, Operation *user) const {
  return entries.at(axis).splits && !user->getParentOfType<field::DeclarationsOp>();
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
