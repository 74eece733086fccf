// Contracts multiplications and additions into fused multiply-adds.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Sensitivity.h"
#include "Dialect/Field/Transforms/SumOfProducts.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_FORMFMAS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// How a sum is rebuilt: the products that make its operand on one side are fused onto the other.
struct Plan {
  MapOp sum;
  unsigned side;
  SmallVector<SumOfProducts::Term> terms;
};

class Contractor {
public:
  explicit Contractor(ModuleOp module) : invariance(module) {
    DenseSet<Value> sensitive = findSensitiveValues(module);
    module.walk([&](MapOp map) {
      if (sumOf(map) && elementOf(map.getResult()).isF64() && invariance.isSweptInLoop(map) &&
          !sensitive.contains(map))
        sums.insert(map);
    });
  }

  /// Plans come first, since new ops would change the counts of uses. Going backwards meets each
  /// sum before those inside it.
  void run() {
    for (Operation *op : llvm::reverse(sums))
      if (!absorbed.contains(op) && !planChain(cast<MapOp>(op)))
        planSingle(cast<MapOp>(op));
    for (const Plan &plan : plans)
      rebuild(plan);
  }

private:
  /// A sum of products is added term by term, so that its first product is fused too.
  bool planChain(MapOp sum) {
    for (unsigned side : {1U, 0U})
      if (auto match = matchSumOfProducts(sum.getInputs()[side], sum, invariance)) {
        absorbed.insert(match->nodes.begin(), match->nodes.end());
        plans.push_back({sum, side, match->terms});
        return true;
      }
    return false;
  }

  void planSingle(MapOp sum) {
    for (bool shared : {false, true})
      // Trying the right side first makes a long sum one chain of fused operations.
      for (unsigned side : {1U, 0U}) {
        MapOp product = mapOfKind(sum.getInputs()[side], MapKind::mul);
        if (product && invariance.runsWith(product, sum) &&
            (shared ? onlyScalesForSums(product) : product->hasOneUse()))
          return plans.push_back({sum, side, {{product, false}}});
      }
  }

  /// Whether a product can go into each of its users, at the cost of no more arrays to read.
  bool onlyScalesForSums(MapOp product) {
    auto [known, isNew] = scalings.try_emplace(product);
    if (isNew)
      known->second =
          llvm::any_of(product.getInputs(), [](Value input) { return dimsOf(input).empty(); }) &&
          llvm::all_of(product->getUsers(), [&](Operation *user) {
            return sums.contains(user) && invariance.runsWith(product, user);
          });
    return known->second;
  }

  void rebuild(const Plan &plan) const {
    MapOp sum = plan.sum;
    FormulaBuilder builder(sum);
    bool subtracts = sum.getKind() == MapKind::sub;
    Value total = sum.getInputs()[1 - plan.side];
    if (subtracts && plan.side == 0)
      total = builder.map(MapKind::neg, total);
    for (auto [product, subtracted] : plan.terms) {
      Value first = product.getInputs()[0];
      Value second = product.getInputs()[1];
      if (subtracted != (subtracts && plan.side == 1)) {
        Value &negated = negatesFirst(first, second) ? first : second;
        negated = builder.map(MapKind::neg, negated);
      }
      total = builder.map(MapKind::fma, {first, second, total});
    }
    replaceOp(sum, total);
  }

  /// Whether `first` is the better factor to negate. One with fewer axes is. Otherwise it is the
  /// one that varies: its sign folds into the instruction, and an invariant one would be a new
  /// array.
  bool negatesFirst(Value first, Value second) const {
    if (dimsOf(first).size() != dimsOf(second).size())
      return dimsOf(first).size() < dimsOf(second).size();
    return invariance.levelOf(first) >= invariance.levelOf(second);
  }

  Invariance invariance;
  SetVector<Operation *> sums;
  DenseSet<Operation *> absorbed;       ///< The ops inside the chains planned so far.
  DenseMap<Operation *, bool> scalings; ///< Each of a product's users asks about all the others.
  SmallVector<Plan, 0> plans;
};

struct FormFmas : impl::FormFmasBase<FormFmas> {
  void runOnOperation() override {
    Contractor(getOperation()).run();
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
