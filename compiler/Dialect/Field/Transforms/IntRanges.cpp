#include "Dialect/Field/Transforms/IntRanges.h"

#include "Dialect/Field/Transforms/Support.h"

#include <cmath>

namespace fusion::field {

IntRanges::IntRanges(Operation *root) {
  for (Operation *op : opsInOrder(root)) {
    if (op->getNumResults() != 1 || !elementOf(op->getResult(0)).isInteger(64))
      continue;
    // Beyond 2^53 a bound may have been rounded inwards, which a later difference would expose.
    if (IntRange range = infer(op); range.magnitude() < 0x1p53)
      ranges[op->getResult(0)] = range;
  }
}

IntRange IntRanges::infer(Operation *op) const {
  if (std::optional<int64_t> value = constantInteger(op->getResult(0)))
    return {static_cast<double>(*value), static_cast<double>(*value)};
  if (auto map = dyn_cast<MapOp>(op))
    return inferMap(map);
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    IntRange input = of(reduce.getInput());
    if (reduce.getCombiner() != Combiner::sum)
      return input;
    return {std::min(input.low, 0.0) * largestCount, std::max(input.high, 0.0) * largestCount};
  }
  if (isa<BroadcastOp, ShiftOp, PickOp>(op))
    return of(op->getOperand(0));
  if (isa<PropertyOp>(op))
    return {1, largestCount};
  if (isa<ProfileOp>(op))
    return {-largestCount, largestCount};
  auto load = dyn_cast<LoadOp>(op);
  if (isa<ListCountOp>(op) || (load && load.getState() == stepName))
    return {0, largestCount};
  return {};
}

IntRange IntRanges::inferMap(MapOp map) const {
  ValueRange inputs = map.getInputs();
  IntRange a = of(inputs[inputs.size() == 3 ? 1 : 0]);
  IntRange b = of(inputs.back());
  switch (map.getKind()) {
  case MapKind::convert:
    return {0, 1};
  case MapKind::sign:
    return {-1, 1};
  case MapKind::select:
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
  case MapKind::add:
    return {a.low + b.low, a.high + b.high};
  case MapKind::sub:
    return {a.low - b.high, a.high - b.low};
  case MapKind::mul: {
    auto [low, high] =
        std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {low, high};
  }
  case MapKind::neg:
    return {-a.high, -a.low};
  case MapKind::abs:
    return {0, a.magnitude()};
  case MapKind::min:
    return {std::min(a.low, b.low), std::min(a.high, b.high)};
  case MapKind::max:
    return {std::max(a.low, b.low), std::max(a.high, b.high)};
  case MapKind::floor_div:
    return {a.low >= 0 && b.low >= 0 ? 0 : -a.magnitude(), a.magnitude()};
  case MapKind::mod:
    return {std::min(b.low + 1, 0.0), std::max(b.high - 1, 0.0)};
  case MapKind::pow: {
    double bound = std::pow(std::max(a.magnitude(), 1.0), b.high);
    return {a.low >= 0 ? 0 : -bound, bound};
  }
  default:
    return {};
  }
}

} // namespace fusion::field
