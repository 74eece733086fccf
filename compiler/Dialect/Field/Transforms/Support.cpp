#include "Dialect/Field/Transforms/Support.h"

#include "Dialect/Field/UserName.h"

#include "mlir/IR/Matchers.h"

namespace fusion::field {

std::optional<int64_t> constantInteger(Value value) {
  IntegerAttr attribute;
  if (!matchPattern(value, m_Constant(&attribute)))
    return std::nullopt;
  const APInt bits = attribute.getValue();
  return bits.getBitWidth() == 1 ? int64_t{bits.getBoolValue()} : bits.getSExtValue();
}

std::optional<double> constantReal(Value value) {
  FloatAttr attribute;
  if (!matchPattern(value, m_Constant(&attribute)))
    return std::nullopt;
  return attribute.getValueAsDouble();
}

Value narrowest(Value value) {
  while (mapOfKind(value, MapKind::convert) || value.getDefiningOp<BroadcastOp>())
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

std::optional<double> realLiteral(Value value) {
  value = narrowest(value);
  if (std::optional<int64_t> integer = constantInteger(value))
    return static_cast<double>(*integer);
  auto pair = value.getDefiningOp<complex::ConstantOp>();
  auto part = [&](unsigned i) { return cast<FloatAttr>(pair.getValue()[i]).getValueAsDouble(); };
  return pair && part(1) == 0 ? part(0) : constantReal(value);
}

MapOp mapOfKind(Value value, MapKind kind) {
  auto map = value.getDefiningOp<MapOp>();
  return map && map.getKind() == kind ? map : MapOp();
}

bool isProduct(MapOp map) {
  return llvm::is_contained({MapKind::mul, MapKind::div, MapKind::neg}, map.getKind());
}

MapOp sumOf(Value value) {
  MapOp addition = mapOfKind(value, MapKind::add);
  return addition ? addition : mapOfKind(value, MapKind::sub);
}

SmallVector<Value> andTerms(Value condition) {
  SmallVector<Value> terms;
  SmallVector<Value> pending{condition};
  DenseSet<Value> seen;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!seen.insert(value).second)
      continue;
    if (MapOp conjunction = mapOfKind(value, MapKind::logical_and))
      llvm::append_range(pending, llvm::reverse(conjunction.getInputs()));
    else
      terms.push_back(value);
  }
  return terms;
}

bool isGuard(Value term) {
  auto interior = term.getDefiningOp<InteriorOp>();
  return interior && constantInteger(interior.getLow()) && constantInteger(interior.getHigh());
}

Dim dimAlong(ArrayRef<Dim> dims, StringAttr axis) {
  return *llvm::find_if(dims, [&](Dim dim) { return dim.axis == axis; });
}

Dims shiftedDims(ArrayRef<Dim> dims, StringAttr axis, int64_t halves) {
  Dims result(dims);
  for (Dim &dim : result)
    if (dim.axis == axis)
      dim.points = shifted(dim.points, halves);
  return result;
}

bool touchesWalls(Dim dim, const SymbolTable &symbols) {
  AxisKind kind = symbols.lookup<AxisOp>(dim.axis).getKind();
  return kind == (dim.points == Points::Half ? AxisKind::cells : AxisKind::nodes);
}

bool isFormula(Operation *op) {
  return op->getNumResults() == 1 && op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

bool onlyReports(Operation *op) { return isa<scf::IfOp>(op) && statesStoredIn(op).empty(); }

SmallVector<Operation *> opsInOrder(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root)
      ops.push_back(op);
  });
  return ops;
}

DenseSet<StringAttr> statesStoredIn(Operation *root) {
  DenseSet<StringAttr> states;
  root->walk([&](Operation *op) { states.insert_range(statesStoredBy(op)); });
  return states;
}

StateOp scratchLike(StateOp field, StringRef suffix, SymbolTable &symbols) {
  std::string name = (field.getSymName() + "." + suffix).str();
  if (auto known = symbols.lookup<StateOp>(name))
    return known;
  StateOp state = field.clone();
  state.setSymName(name);
  state.setRole(Role::scratch);
  symbols.insert(state, std::next(field->getIterator()));
  return state;
}

void inheritName(Operation *from, Value to) {
  Attribute name = userNameOf(from);
  Operation *heir = to.getDefiningOp();
  // Constants and loads are shared by formulas that have nothing to do with the name.
  if (name && heir && heir->getNumOperands() > 0 && !userNameOf(heir))
    heir->setDiscardableAttr(userNameAttrName, name);
}

void replaceOp(Operation *op, Value value) {
  inheritName(op, value);
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

static bool isEmptyControlFlow(Operation *op) {
  return isa<scf::IfOp, scf::ForOp>(op) && llvm::all_of(op->getRegions(), [](Region &region) {
           return region.empty() || region.front().without_terminator().empty();
         });
}

void eraseDeadOps(Operation *root) {
  SmallVector<Operation *> ops = opsInOrder(root);
  for (Operation *op : llvm::reverse(ops))
    if (op->use_empty() && (isFormula(op) || isa<LoadOp>(op) || isEmptyControlFlow(op)))
      op->erase();
}

} // namespace fusion::field
