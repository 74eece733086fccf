// Regroups products and quotients so that less work is done at each point of each step.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Invariance.h"
#include "Dialect/Field/Transforms/Sensitivity.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_USERECIPROCALS
#include "Dialect/Field/Passes.h.inc"

namespace {

struct Factor {
  Value value; ///< Null for the -1 of a negation.
  bool divides = false;
  unsigned level = 0;

  ArrayRef<Dim> dims() const { return value ? dimsOf(value) : ArrayRef<Dim>(); }
};

/// Ties keep their order. Clang warns about the `std::stable_sort` of GCC 12's library.
template <class Key>
SmallVector<Factor> sortedBy(const SmallVector<Factor> &factors, Key key) {
  std::multimap<std::invoke_result_t<Key, Factor>, Factor> sorted;
  for (const Factor &factor : factors)
    sorted.emplace(key(factor), factor);
  return llvm::to_vector_of<Factor>(llvm::make_second_range(sorted));
}

/// Whether a value is just a field in memory, which costs nothing to keep.
bool isStored(Value value) {
  Operation *op = value.getDefiningOp();
  while (isa_and_nonnull<ShiftOp, BoundaryOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return isa_and_nonnull<LoadOp>(op);
}

/// A tree of multiplications and divisions that varies in a loop. Its factors are hot if they vary
/// as often as it does and have all its axes, and cold otherwise.
class Product {
public:
  Product(MapOp root, const Invariance &invariance) : root(root), invariance(invariance) {
    SmallVector<std::pair<Value, bool>> pending{{root, false}};
    while (!pending.empty()) {
      auto [value, divides] = pending.pop_back_val();
      auto map = value.getDefiningOp<MapOp>();
      if (map != root && !isInnerNode(map)) {
        addFactor(value, divides);
        continue;
      }
      nodes.push_back(map);
      if (map.getKind() == MapKind::neg)
        cold.push_back({});
      else
        pending.emplace_back(map.getInputs()[1], divides != (map.getKind() == MapKind::div));
      pending.emplace_back(map.getInputs()[0], divides);
    }
    cold = sortedBy(cold, [](const Factor &f) { return std::pair(f.level, f.dims().size()); });
  }

  /// The ops of the tree, each before its operands.
  ArrayRef<MapOp> getNodes() const { return nodes; }

  bool hasColdDivisor() const {
    auto divides = [](const Factor &factor) { return factor.divides; };
    return llvm::any_of(cold, divides) || llvm::any_of(shared, divides);
  }

  bool canGroup() const {
    return llvm::any_of(llvm::seq(cold.size()), [&](size_t i) { return hostOf(i).has_value(); });
  }

  void rewrite() {
    FormulaBuilder builder(root);
    for (Factor &factor : cold)
      if (!factor.value)
        factor.value = builder.number(-1);
    SmallVector<Factor> groups = shared;
    for (auto [i, factor] : llvm::enumerate(cold)) {
      if (std::optional<size_t> host = hostOf(i))
        cold[*host] = combine(builder, factor, cold[*host]);
      else
        groups.push_back(factor);
    }
    for (Factor &group : groups)
      if (group.divides)
        group = combine(builder, {builder.number(1)}, group);

    // Real factors go first, while the product is still real.
    llvm::append_range(hot, groups);
    hot = sortedBy(
        hot, [](const Factor &f) { return std::pair(f.divides, !elementOf(f.value).isF64()); });
    Factor product = hot.front();
    for (const Factor &factor : llvm::drop_begin(hot))
      product = combine(builder, product, factor);
    replaceOp(root, builder.widen(product.value, elementOf(root.getResult())));
    for (MapOp node : llvm::drop_begin(nodes))
      node.erase();
  }

private:
  bool hasAllAxes(Value value) const {
    return dimsOf(value).size() == dimsOf(root->getResult(0)).size();
  }

  bool isHot(Value value) const {
    return hasAllAxes(value) && invariance.levelOf(value) == invariance.levelOf(root->getResult(0));
  }

  bool isInnerNode(MapOp map) const {
    return map && isProduct(map) && map->hasOneUse() && invariance.runsWith(map, root);
  }

  void addFactor(Value value, bool divides) {
    bool isPrivate = value.hasOneUse();
    if (MapOp convert = mapOfKind(value, MapKind::convert);
        convert && elementOf(convert.getInputs()[0]).isF64()) {
      value = convert.getInputs()[0];
      isPrivate &= value.hasOneUse();
    }
    Factor factor{value, divides, invariance.levelOf(value)};
    if (isHot(value))
      hot.push_back(factor);
    else if (hasAllAxes(value) && (!isPrivate || isStored(value)))
      shared.push_back(factor);
    else
      cold.push_back(factor);
  }

  /// The next cold factor that can take this one in without gaining an axis.
  std::optional<size_t> hostOf(size_t guest) const {
    for (size_t host = guest + 1; host < cold.size(); ++host)
      if (covers(cold[host].dims(), cold[guest].dims()))
        return host;
    return std::nullopt;
  }

  static Factor combine(FormulaBuilder &builder, Factor left, Factor right) {
    if (left.divides && !right.divides)
      std::swap(left, right);
    Type element = elementOf(elementOf(left.value).isF64() ? right.value : left.value);
    Value value =
        builder.map(left.divides == right.divides ? MapKind::mul : MapKind::div,
                    {builder.widen(left.value, element), builder.widen(right.value, element)});
    return {value, left.divides, std::max(left.level, right.level)};
  }

  MapOp root;
  const Invariance &invariance;
  SmallVector<MapOp> nodes;
  SmallVector<Factor> hot;
  SmallVector<Factor> cold;
  /// Cold factors with all the axes that exist anyway. Scaling one would take a new array.
  SmallVector<Factor> shared;
};

struct UseReciprocals : impl::UseReciprocalsBase<UseReciprocals> {
  void runOnOperation() override {
    Invariance invariance(getOperation());
    DenseSet<Value> sensitive = findSensitiveValues(getOperation());
    SmallVector<MapOp> candidates;
    getOperation().walk([&](MapOp map) {
      if (isProduct(map) && !elementOf(map.getResult()).isInteger() &&
          invariance.isSweptInLoop(map))
        candidates.push_back(map);
    });

    // Going backwards meets each tree at its root, and its factors before they are rewritten.
    DenseSet<Operation *> seen;
    for (MapOp root : llvm::reverse(candidates)) {
      if (seen.contains(root))
        continue;
      Product product(root, invariance);
      seen.insert(product.getNodes().begin(), product.getNodes().end());
      bool divides = product.hasColdDivisor();
      if (sensitive.contains(root)) {
        if (divides)
          explain(root, "kept as a division: its result is rounded, compared, or passed to a "
                        "function that could magnify its last bit");
      } else if (divides || product.canGroup()) {
        explain(root, divides ? "a division by a value that is constant in time or along an axis "
                                "became a multiplication"
                              : "factors that are constant in time or along an axis were grouped");
        product.rewrite();
      }
    }
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
