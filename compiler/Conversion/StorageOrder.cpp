#include "Conversion/StorageOrder.h"

namespace fusion {

using namespace dist;

Dims inOrder(ArrayRef<Dim> dims, ArrayAttr order) {
  return llvm::map_to_vector<4>(order.getAsRange<StringAttr>(),
                                [&](StringAttr axis) { return dims[positionOf(dims, axis)]; });
}

StorageOrder::StorageOrder(ModuleOp module) {
  auto states = llvm::to_vector(module.getOps<field::StateOp>());
  llvm::sort(states, [](field::StateOp a, field::StateOp b) {
    size_t left = a.getOrder().size(), right = b.getOrder().size();
    return left == right ? a->isBeforeInBlock(b) : left > right;
  });
  for (field::StateOp state : states)
    for (auto axis : state.getOrder().getAsRange<StringAttr>())
      ranks.try_emplace(axis, ranks.size());
  for (auto axis : module.getOps<field::AxisOp>())
    ranks.try_emplace(axis.getSymNameAttr(), ranks.size());
}

Dims StorageOrder::of(Value value, const Holdings &holdings) const {
  ArrayRef<Dim> dims = field::dimsOf(value);
  if (dims.empty())
    return {};
  SetVector<Value> seen;
  seen.insert(value);
  for (size_t next = 0; next < seen.size(); ++next) {
    Value source = seen[next];
    if (Value buffer = holdings.buffers.lookup(source)) {
      Builder builder(value.getContext());
      return inOrder(dims, axisNames(builder, storedDims(buffer)));
    }
    if (isa<field::MapOp, field::ShiftOp>(source.getDefiningOp()))
      for (Value operand : source.getDefiningOp()->getOperands())
        if (field::dimsOf(operand).size() == dims.size())
          seen.insert(operand);
  }
  return byRank(dims);
}

Dims StorageOrder::like(ArrayAttr model, ArrayRef<Dim> dims) const {
  Dims ordered = byRank(field::without(dims, model));
  for (auto axis : model.getAsRange<StringAttr>())
    if (field::pointsAlong(dims, axis))
      ordered.push_back(dims[positionOf(dims, axis)]);
  return ordered;
}

Dims StorageOrder::byRank(ArrayRef<Dim> dims) const {
  Dims sorted(dims);
  llvm::sort(sorted, [&](Dim a, Dim b) { return ranks.at(a.axis) < ranks.at(b.axis); });
  return sorted;
}

} // namespace fusion
