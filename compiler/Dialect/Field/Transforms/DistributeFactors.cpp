// Moves the factor of a sum into the coefficients that its terms have anyway.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Sensitivity.h"
#include "Dialect/Field/Transforms/SumOfProducts.h"
#include "Dialect/Field/Transforms/Support.h"
#include "Dialect/Field/UserName.h"

namespace fusion::field {

#define GEN_PASS_DEF_DISTRIBUTEFACTORS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// Each term gets a new coefficient, so without a limit nested sums would grow quadratically.
constexpr size_t mostTerms = 12;

/// The operand of a product that can take in `factor` and still lack an axis, or null.
OpOperand *coefficientOf(MapOp product, Value factor) {
  for (OpOperand &operand : product->getOpOperands())
    if (std::optional<Dims> dims = merge(dimsOf(operand.get()), dimsOf(factor));
        dims && dims->size() < dimsOf(product.getResult()).size())
      return &operand;
  return nullptr;
}

bool distribute(MapOp root, Value factor, Value sum, const Invariance &invariance) {
  std::optional<SumOfProducts> match = matchSumOfProducts(sum, root, invariance);
  if (!match || match->terms.size() > mostTerms)
    return false;
  auto coefficients = llvm::map_to_vector(
      match->terms, [&](SumOfProducts::Term term) { return coefficientOf(term.product, factor); });
  if (llvm::is_contained(coefficients, nullptr))
    return false;
  // The factor may be defined after the terms.
  llvm::sort(match->nodes, [](MapOp a, MapOp b) { return a->isBeforeInBlock(b); });
  for (MapOp node : match->nodes) {
    node->moveBefore(root);
    node->removeDiscardableAttr(userNameAttrName); // It no longer gives the value so named.
  }
  for (OpOperand *coefficient : coefficients) {
    FormulaBuilder builder(coefficient->getOwner());
    coefficient->set(builder.map(MapKind::mul, {factor, coefficient->get()}));
  }
  replaceOp(root, sum);
  return true;
}

struct DistributeFactors : impl::DistributeFactorsBase<DistributeFactors> {
  void runOnOperation() override {
    Invariance invariance(getOperation());
    DenseSet<Value> sensitive = findSensitiveValues(getOperation());
    getOperation().walk([&](MapOp map) {
      if (map.getKind() != MapKind::mul || !elementOf(map.getResult()).isF64() ||
          !invariance.isSweptInLoop(map))
        return;
      Value left = map.getInputs()[0];
      Value right = map.getInputs()[1];
      for (auto [factor, sum] : {std::pair(left, right), std::pair(right, left)})
        if (!sensitive.contains(sum) && distribute(map, factor, sum, invariance))
          return;
    });
  }
};

} // namespace
} // namespace fusion::field
