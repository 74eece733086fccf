#include "Dialect/Field/Transforms/SumOfProducts.h"

#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

/// Each part of a long sum is tried in turn, so without a limit the work is quadratic.
constexpr size_t mostNodes = 1024;

std::optional<SumOfProducts> matchSumOfProducts(Value operand, MapOp user,
                                                const Invariance &invariance) {
  if (!sumOf(operand))
    return std::nullopt;
  SumOfProducts found;
  SmallVector<std::pair<Value, bool>> pending{{operand, false}};
  while (!pending.empty()) {
    auto [value, subtracted] = pending.pop_back_val();
    auto map = value.getDefiningOp<MapOp>();
    if (found.nodes.size() == mostNodes || !map || !map->hasOneUse() ||
        !invariance.runsWith(map, user))
      return std::nullopt;
    found.nodes.push_back(map);
    if (map.getKind() == MapKind::mul) {
      found.terms.push_back({map, subtracted});
    } else if (sumOf(value)) {
      pending.emplace_back(map.getInputs()[1], subtracted != (map.getKind() == MapKind::sub));
      pending.emplace_back(map.getInputs()[0], subtracted);
    } else {
      return std::nullopt;
    }
  }
  return found;
}

} // namespace fusion::field
