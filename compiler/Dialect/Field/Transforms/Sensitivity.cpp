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

bool magnifiesRounding(MapOp map, const DenseSet<Value> &nonNegative) {
  using enum MapKind;
  bool mayLeaveDomain = !nonNegative.contains(map.getInputs()[0]);
  if (map.getKind() == pow)
    return mayLeaveDomain && !isMultipleOf(map.getInputs()[1], 1);
  if (llvm::is_contained({sqrt, log, log10}, map.getKind()))
    return mayLeaveDomain;
  return llvm::is_contained(
      {floor, ceil, round, mod, sign, eq, ne, lt, le, gt, ge, asin, acos, atan2, arg},
      map.getKind());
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
  for (Operation *op : llvm::reverse(ops)) {
    auto map = dyn_cast<MapOp>(op);
    if (sensitive.contains(op->getResult(0)) || (map && magnifiesRounding(map, nonNegative)))
      sensitive.insert(op->operand_begin(), op->operand_end());
  }
  return sensitive;
}

} // namespace fusion::field
