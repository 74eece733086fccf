#include "Dialect/Field/Transforms/FaultSites.h"

#include "Dialect/Field/Transforms/Support.h"

#include <limits>

namespace fusion::field {
namespace {

constexpr const char *overflowMessage = "int overflow";

/// How many more points there are than the axis's declared size.
int64_t extraPoints(Dim dim, const SymbolTable &symbols) {
  auto axis = symbols.lookup<AxisOp>(dim.axis);
  if (dim.points != Points::Half || !axis.hasWalls())
    return 0;
  return axis.getKind() == AxisKind::cells ? 1 : -1;
}

Value isOutside(FormulaBuilder &builder, Value index, Value count) {
  return builder.map(MapKind::logical_or, {builder.map(MapKind::lt, {index, builder.integer(0)}),
                                           builder.map(MapKind::ge, {index, count})});
}

/// A test for the overflow of a scalar int op, or null if it has none.
Value buildOverflow(FormulaBuilder &builder, MapOp map, const IntRanges &ranges) {
  ValueRange inputs = map.getInputs();
  switch (map.getKind()) {
  case MapKind::add:
    return builder.map(MapKind::add_overflows, inputs);
  case MapKind::sub:
    return builder.map(MapKind::sub_overflows, inputs);
  case MapKind::mul:
    return builder.map(MapKind::mul_overflows, inputs);
  case MapKind::pow:
    return builder.map(MapKind::pow_overflows, inputs);
  case MapKind::neg:
  case MapKind::abs:
    return builder.map(MapKind::sub_overflows, {builder.integer(0), inputs[0]});
  case MapKind::floor_div: {
    if (!ranges.of(inputs[1]).contains(-1))
      return {};
    Value least = builder.integer(std::numeric_limits<int64_t>::min());
    return builder.map(MapKind::logical_and,
                       {builder.map(MapKind::eq, {inputs[0], least}),
                        builder.map(MapKind::eq, {inputs[1], builder.integer(-1)})});
  }
  default:
    return {};
  }
}

SmallVector<Fault> faultsOfMap(FormulaBuilder &builder, MapOp map, const IntRanges &ranges) {
  if (!elementOf(map.getResult()).isInteger(64))
    return {};
  MapKind kind = map.getKind();
  Value last = map.getInputs().back();
  if (llvm::is_contained({MapKind::floor, MapKind::ceil, MapKind::round}, kind)) {
    // Negated, so that a NaN is a fault too.
    Value size = builder.map(MapKind::abs, last);
    Value fits = builder.map(MapKind::lt, {size, builder.number(0x1p63)});
    return {{builder.map(MapKind::logical_not, fits),
             ("the result of '" + stringifyMapKind(kind) + "' does not fit in an int").str()}};
  }
  SmallVector<Fault> faults;
  if ((kind == MapKind::floor_div || kind == MapKind::mod) && ranges.of(last).contains(0))
    faults.push_back(
        {builder.map(MapKind::eq, {last, builder.integer(0)}), "int division by zero"});
  if (dimsOf(map.getResult()).empty() && !ranges.of(map).isSafe())
    if (Value overflows = buildOverflow(builder, map, ranges))
      faults.push_back({overflows, overflowMessage});
  return faults;
}

/// Recognises the first point, and `e % size(axis)`.
bool isEvidentlyInside(Value index, Dim dim, const IntRanges &ranges, const SymbolTable &symbols) {
  if (ranges.of(index).magnitude() == 0)
    return true;
  MapOp remainder = mapOfKind(index, MapKind::mod);
  auto size = remainder ? remainder.getInputs()[1].getDefiningOp<PropertyOp>() : PropertyOp();
  return size && size.getAxisAttr() == dim.axis && extraPoints(dim, symbols) >= 0;
}

SmallVector<Fault> faultsOfPick(FormulaBuilder &builder, PickOp pick, const IntRanges &ranges,
                                const SymbolTable &symbols) {
  if (pick->hasAttr("fusion.in_range"))
    return {};
  Value outside;
  SmallVector<StringRef> names;
  for (auto [axis, index] : llvm::zip(pick.getAxes().getAsRange<StringAttr>(), pick.getIndices())) {
    if (symbols.lookup<AxisOp>(axis).wraps())
      continue;
    names.push_back(axis.getValue());
    Dim dim = dimAlong(dimsOf(pick.getInput()), axis);
    if (isEvidentlyInside(index, dim, ranges, symbols))
      continue;
    Value here = isOutside(builder, index, buildPointCount(builder, dim, symbols));
    outside = outside ? builder.map(MapKind::logical_or, {outside, here}) : here;
  }
  if (!outside)
    return {};
  return {{outside, "index out of range along '" + llvm::join(names, "' or '") + "'"}};
}

SmallVector<Fault> faultsOfListItem(FormulaBuilder &builder, ListItemOp item,
                                    const IntRanges &ranges) {
  std::string message = "index out of range for a list";
  if (auto literal = item.getList().getDefiningOp<ListOp>()) {
    IntRange range = ranges.of(item.getIndex());
    if (range.low >= 0 && range.high < literal->getNumOperands())
      return {};
    message += " of " + std::to_string(literal->getNumOperands());
  } else if (auto load = item.getList().getDefiningOp<LoadOp>()) {
    message += (", '" + load.getState() + "'").str();
  }
  Value count = ListCountOp::create(builder, builder.getI64Type(), item.getList());
  return {{isOutside(builder, item.getIndex(), count), message}};
}

SmallVector<Fault> faultsOfReduce(FormulaBuilder &builder, ReduceOp reduce,
                                  const IntRanges &ranges) {
  if (reduce.getCombiner() != Combiner::sum || !reduce.getType().isInteger(64) ||
      ranges.of(reduce.getInput()).magnitude() * largestCount <= 0x1p62)
    return {};
  // A sum that wrapped is off by a multiple of 2^64, far more than the rounding of real sums.
  Value terms = builder.widen(reduce.getInput(), builder.getF64Type());
  Value error = builder.map(MapKind::sub, {builder.reduce(Combiner::sum, terms, reduce.getAxes()),
                                           builder.widen(reduce, builder.getF64Type())});
  Value size = builder.map(MapKind::abs, error);
  return {{builder.map(MapKind::gt, {size, builder.number(0x1p63)}), overflowMessage}};
}

} // namespace

Value buildPointCount(FormulaBuilder &builder, Dim dim, const SymbolTable &symbols) {
  Value size = PropertyOp::create(builder, builder.getI64Type(), Property::size, dim.axis);
  int64_t extra = extraPoints(dim, symbols);
  return extra == 0 ? size : builder.map(MapKind::add, {size, builder.integer(extra)});
}

SmallVector<Fault> buildFaults(FormulaBuilder &builder, Operation *op, const IntRanges &ranges,
                               const SymbolTable &symbols) {
  if (auto map = dyn_cast<MapOp>(op))
    return faultsOfMap(builder, map, ranges);
  if (auto pick = dyn_cast<PickOp>(op))
    return faultsOfPick(builder, pick, ranges, symbols);
  if (auto item = dyn_cast<ListItemOp>(op))
    return faultsOfListItem(builder, item, ranges);
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return faultsOfReduce(builder, reduce, ranges);
  return {};
}

} // namespace fusion::field
