// Finds the interpolations that move whole lines along themselves.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_FINDDISPLACEMENTS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// The terms that a position adds to the coordinate of its own axis, and whether each is taken
/// away.
using Terms = SmallVector<std::pair<Value, bool>>;

/// Nothing unless the other terms lack all the axes of the interpolation.
std::optional<Terms> distanceIn(Value position, StringAttr axis, ArrayAttr all) {
  auto lacksThem = [&](Value value) {
    return without(dimsOf(value), all).size() == dimsOf(value).size();
  };
  Terms terms;
  while (MapOp sum = sumOf(position)) {
    const bool subtracts = sum.getKind() == MapKind::sub;
    const unsigned other = lacksThem(sum.getInputs()[1]) ? 1 : 0;
    if (!lacksThem(sum.getInputs()[other]) || (subtracts && other == 0))
      return std::nullopt;
    terms.emplace_back(sum.getInputs()[other], subtracts);
    position = sum.getInputs()[1 - other];
  }
  auto profile = position.getDefiningOp<ProfileOp>();
  if (!profile || profile.getKind() != Profile::coordinate || dimsOf(position)[0].axis != axis)
    return std::nullopt;
  return terms;
}

void rewrite(InterpOp interp) {
  Value value = interp.getInput();
  if (value.getType() != interp.getType() || dimsOf(value).size() < 2)
    return;
  SmallVector<Terms> distances;
  for (auto [axis, position] :
       llvm::zip(interp.getAxes().getAsRange<StringAttr>(), interp.getPositions())) {
    std::optional<Terms> terms = distanceIn(position, axis, interp.getAxes());
    if (!terms)
      return;
    distances.push_back(*terms);
  }
  FormulaBuilder builder(interp);
  for (auto [axis, terms] : llvm::zip(interp.getAxes().getAsRange<StringAttr>(), distances)) {
    Value distance = builder.number(0);
    for (auto [term, subtracts] : llvm::reverse(terms))
      distance = builder.map(subtracts ? MapKind::sub : MapKind::add, {distance, term});
    value = DisplaceOp::create(builder, value.getType(), interp.getInterpolant(),
                               interp.getDegree(), value, axis, distance);
  }
  explain(interp, "each line moves as a whole: its weights are computed once, and nothing is "
                  "gathered");
  replaceOp(interp, value);
}

struct FindDisplacements : impl::FindDisplacementsBase<FindDisplacements> {
  void runOnOperation() override {
    getOperation().walk(rewrite);
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
