#include "Dialect/Field/Transforms/Sensitivity.h"

#include "Dialect/Field/Transforms/Support.h"

#include <cmath>

namespace fusion::field {
namespace {

bool isMultipleOf(Value exponent, double factor) {
  while (MapOp convert = mapOfKind(exponent, MapKind::convert))
    exponent = convert.getInputs()[0];
  if (std::optional<double> value = constantReal(exponent))
    return std::fmod(*value, factor) == 0;
  return factor == 1 && !elementOf(exponent).isF64() && !isa<ComplexType>(elementOf(exponent));
}

/// Whether an op's real result is at least 0 however its operands are rounded.
bool staysNonNegative(Operation *op, const DenseSet<Value> &known) {
  auto operandsAre = [&](unsigned skipped) {
    return llvm::all_of(op->getOperands().drop_front(skipped),
                        [&](Value operand) { return known.contains(operand); });
  };
  if (std::optional<double> value = constantReal(op->getResult(0)))
    return *value >= 0;
  if (auto profile = dyn_cast<ProfileOp>(op))
    return profile.getKind() != Profile::coordinate;
  auto map = dyn_cast<MapOp>(op);
  if (!map)
    return isa<ReduceOp, ShiftOp, BroadcastOp>(op) && operandsAre(0);
  ValueRange inputs = map.getInputs();
  switch (map.getKind()) {
  case MapKind::abs:
  case MapKind::exp:
  case MapKind::sqrt:
    return true;
  case MapKind::mul:
    return inputs[0] == inputs[1] || operandsAre(0);
  case MapKind::add:
  case MapKind::div:
  case MapKind::min:
    return operandsAre(0);
  case MapKind::max:
    return known.contains(inputs[0]) || known.contains(inputs[1]);
  case MapKind::select:
    return operandsAre(1);
  case MapKind::pow:
    return known.contains(inputs[0]) || isMultipleOf(inputs[1], 2);
  default:
    return false;
  }
}

/// How much of a value must stay as written. Each includes those before it.
enum class Need : std::uint8_t {
  Nothing,
  Sign,  ///< It is compared with zero, and regrouping a product keeps its sign.
  Order, ///< It is compared with a threshold.
  Bits,
};

/// What a map needs of its operands, whatever is needed of its result.
Need ownNeed(MapOp map, const DenseSet<Value> &nonNegative) {
  using enum MapKind;
  MapKind kind = map.getKind();
  if (llvm::is_contained({lt, le, gt, ge}, kind)) {
    auto isZero = [](Value input) { return constantReal(input) == 0.0; };
    return llvm::any_of(map.getInputs(), isZero) ? Need::Sign : Need::Order;
  }
  bool hasEdge = llvm::is_contained({sqrt, log, log10}, kind) ||
                 (kind == pow && !isMultipleOf(map.getInputs()[1], 1));
  if (hasEdge)
    return nonNegative.contains(map.getInputs()[0]) ? Need::Nothing : Need::Bits;
  bool jumps =
      llvm::is_contained({floor, ceil, round, mod, sign, eq, ne, asin, acos, atan2, arg}, kind);
  return jumps ? Need::Bits : Need::Nothing;
}

/// Whether the signs of an op's operands decide the sign of its result.
bool followsSigns(Operation *op) {
  auto map = dyn_cast<MapOp>(op);
  return isa<ShiftOp, BroadcastOp>(op) || (map && isProduct(map));
}

} // namespace

DenseSet<Value> findSensitiveValues(Operation *root) {
  SmallVector<Operation *> ops = opsInOrder(root);
  llvm::erase_if(ops, [](Operation *op) { return !isFormula(op); });
  DenseSet<Value> nonNegative;
  for (Operation *op : ops)
    if (elementOf(op->getResult(0)).isF64() && staysNonNegative(op, nonNegative))
      nonNegative.insert(op->getResult(0));

  DenseSet<Value> sensitive;
  DenseMap<Value, Need> needs;
  for (Operation *op : llvm::reverse(ops)) {
    Value result = op->getResult(0);
    Need need = needs.lookup(result);
    if (need == Need::Sign && !followsSigns(op))
      need = Need::Order;
    if (need >= Need::Order)
      sensitive.insert(result);
    // A test of convergence or a time step would otherwise freeze the whole kernel that it watches.
    if (need == Need::Order && isa<ReduceOp>(op) && result.getType().isF64())
      need = Need::Nothing;
    if (auto map = dyn_cast<MapOp>(op))
      need = std::max(need, ownNeed(map, nonNegative));
    for (Value operand : op->getOperands())
      needs[operand] = std::max(needs.lookup(operand), need);
  }
  return sensitive;
}

} // namespace fusion::field
