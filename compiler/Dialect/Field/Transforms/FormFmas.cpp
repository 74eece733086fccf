// Contracts multiplications and additions into fused multiply-adds.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Invariance.h"
#include "Dialect/Field/Transforms/Sensitivity.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_FORMFMAS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// The product that `operand` is, if computing it inside `sum` repeats no work.
MapOp fusibleProduct(Value operand, MapOp sum, const Invariance &invariance) {
  MapOp product = mapOfKind(operand, MapKind::mul);
  bool fusible = product && product->hasOneUse() && product.getType() == sum.getType() &&
                 invariance.levelOf(product) == invariance.levelOf(sum) &&
                 invariance.areAdjacent(product, sum);
  return fusible ? product : MapOp();
}

/// Whether `first` is the better factor to negate. One with fewer axes is. Otherwise it is the one
/// that varies: its sign folds into the instruction, and an invariant one would be a new array.
bool negatesFirst(Value first, Value second, const Invariance &invariance) {
  if (dimsOf(first).size() != dimsOf(second).size())
    return dimsOf(first).size() < dimsOf(second).size();
  return invariance.levelOf(first) >= invariance.levelOf(second);
}

void contract(MapOp sum, const Invariance &invariance) {
  // Trying the right side first makes a long sum one chain of fused operations.
  for (unsigned side : {1U, 0U}) {
    MapOp product = fusibleProduct(sum.getInputs()[side], sum, invariance);
    if (!product)
      continue;
    FormulaBuilder builder(sum);
    SmallVector<Value> inputs(product.getInputs());
    inputs.push_back(sum.getInputs()[1 - side]);
    if (sum.getKind() == MapKind::sub) {
      Value &negated = inputs[side == 0                                        ? 2
                              : negatesFirst(inputs[0], inputs[1], invariance) ? 0
                                                                               : 1];
      negated = builder.map(MapKind::neg, negated);
    }
    sum.setKind(MapKind::fma);
    sum->setOperands(inputs);
    product.erase();
    return;
  }
}

struct FormFmas : impl::FormFmasBase<FormFmas> {
  void runOnOperation() override {
    Invariance invariance(getOperation());
    DenseSet<Value> sensitive = findSensitiveValues(getOperation());
    getOperation().walk([&](MapOp map) {
      if ((map.getKind() == MapKind::add || map.getKind() == MapKind::sub) &&
          isa<ArrayType>(map.getType()) && elementOf(map.getResult()).isF64() &&
          invariance.levelOf(map) > 0 && !sensitive.contains(map))
        contract(map, invariance);
    });
  }
};

} // namespace
} // namespace fusion::field
