// Pulls scalar factors out of shifts and sums, so that nested operators scale once.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Invariance.h"
#include "Dialect/Field/Transforms/Sensitivity.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_FACTORSCALARS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// Each level of nesting moves all the scalings below it, so without a limit the work is quadratic.
constexpr size_t mostScalings = 8;

/// A multiplication or a division by a scalar.
struct Scaling {
  MapKind kind;
  Value scalar;

  bool operator==(const Scaling &) const = default;
};

/// An array, seen as the scalings of a core.
struct Scaled {
  /// Looks through the op that gives `value`, and through those before it that have no other use.
  explicit Scaled(Value value) : core(value) {
    while (nodes.size() < mostScalings && (nodes.empty() || core.hasOneUse())) {
      auto map = core.getDefiningOp<MapOp>();
      if (!map || (map.getKind() != MapKind::mul && map.getKind() != MapKind::div))
        return;
      Value array = map.getInputs()[0];
      Value scalar = map.getInputs()[1];
      if (map.getKind() == MapKind::mul && dimsOf(array).empty())
        std::swap(array, scalar);
      if (!dimsOf(scalar).empty())
        return;
      scalings.push_back({map.getKind(), scalar});
      nodes.push_back(map);
      core = array;
    }
  }

  void eraseIfUnused() {
    for (MapOp node : nodes)
      if (node->use_empty())
        node.erase();
  }

  Value core;
  SmallVector<Scaling> scalings; ///< The outermost first.
  SmallVector<MapOp> nodes;
};

Value applyScalings(FormulaBuilder &builder, Value value, ArrayRef<Scaling> scalings) {
  for (const Scaling &scaling : llvm::reverse(scalings))
    value = builder.map(scaling.kind, {value, scaling.scalar});
  return value;
}

void factorShift(ShiftOp shift) {
  Scaled input(shift.getInput());
  if (input.scalings.empty() || !llvm::all_of(shift.getInput().getUsers(), llvm::IsaPred<ShiftOp>))
    return;
  FormulaBuilder builder(shift);
  Value moved = builder.shift(input.core, shift.getAxisAttr(), shift.getDistance());
  replaceOp(shift, applyScalings(builder, moved, input.scalings));
  input.eraseIfUnused();
}

void factorSum(MapOp sum) {
  auto isPrivate = [&](Value term) { return term.hasOneUse() && term.getType() == sum.getType(); };
  if (!llvm::all_of(sum.getInputs(), isPrivate))
    return;
  Scaled left(sum.getInputs()[0]);
  Scaled right(sum.getInputs()[1]);
  SmallVector<Scaling> common;
  SmallVector<Scaling> leftOnly;
  for (const Scaling &scaling : left.scalings) {
    auto *match = llvm::find(right.scalings, scaling);
    if (match == right.scalings.end()) {
      leftOnly.push_back(scaling);
    } else {
      common.push_back(scaling);
      right.scalings.erase(match);
    }
  }
  if (common.empty())
    return;
  FormulaBuilder builder(sum);
  Value inner = builder.map(sum.getKind(), {applyScalings(builder, left.core, leftOnly),
                                            applyScalings(builder, right.core, right.scalings)});
  replaceOp(sum, applyScalings(builder, inner, common));
  left.eraseIfUnused();
  right.eraseIfUnused();
}

struct FactorScalars : impl::FactorScalarsBase<FactorScalars> {
  void runOnOperation() override {
    Invariance invariance(getOperation());
    DenseSet<Value> sensitive = findSensitiveValues(getOperation());
    SmallVector<Operation *> candidates = opsInOrder(getOperation());
    llvm::erase_if(candidates, [&](Operation *op) {
      if (!isFormula(op))
        return true;
      Value result = op->getResult(0);
      return !(isa<ShiftOp>(op) || sumOf(result)) || !invariance.isSweptInLoop(result) ||
             elementOf(result).isInteger() || sensitive.contains(result);
    });
    for (Operation *op : candidates) {
      if (auto shift = dyn_cast<ShiftOp>(op))
        factorShift(shift);
      else
        factorSum(cast<MapOp>(op));
    }
  }
};

} // namespace
} // namespace fusion::field
