// Removes dead code and merges equal formulas.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_CLEANUP
#include "Dialect/Field/Passes.h.inc"

namespace {

/// An op's name, type, attributes and operands, all of which MLIR keeps unique. The name of a
/// `let` is a discardable attribute, and so is not among them.
using Signature = SmallVector<const void *, 6>;

/// Whether the order of the two operands changes no bit.
bool isCommutative(Operation *op) {
  using enum MapKind;
  auto map = dyn_cast<MapOp>(op);
  return map && llvm::is_contained({add, mul, eq, ne, logical_and, logical_or}, map.getKind());
}

/// Whether an op inside `loop` that runs on every pass, or may change state, uses the value.
bool isUsedByWork(Value value, Operation *loop, const DenseSet<Operation *> &reports) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return loop->isAncestor(user) && !reports.contains(user->getParentOp());
  });
}

class Merger {
public:
  /// `loop` is the outermost loop around the block, if any.
  void visit(Block &block, Operation *loop) {
    SmallVector<Signature> added;
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (op.getNumRegions() > 0) {
        for (Region &region : op.getRegions())
          for (Block &inner : region)
            visit(inner, !loop && isLoop(&op) ? &op : loop);
      } else if (isFormula(&op) || isa<CheckOp>(op)) {
        Signature signature = signatureOf(&op);
        auto [entry, isNew] = known.try_emplace(signature, &op);
        if (isNew)
          added.push_back(signature);
        else
          mergeInto(&op, entry->second, loop);
      }
    }
    for (const Signature &signature : added)
      known.erase(signature);
  }

  DenseSet<Operation *> reports;

private:
  Signature signatureOf(Operation *op) {
    Signature signature{op->getName().getAsOpaquePointer()};
    // A second check of one condition cannot fail, whatever its message.
    if (!isa<CheckOp>(op)) {
      signature.push_back(op->getResult(0).getType().getAsOpaquePointer());
      signature.push_back(op->getPropertiesAsAttribute().getAsOpaquePointer());
    }
    for (Value operand : op->getOperands())
      signature.push_back(twins.lookupOrDefault(operand).getAsOpaquePointer());
    if (isCommutative(op))
      std::sort(signature.end() - 2, signature.end(), std::less<>());
    return signature;
  }

  void mergeInto(Operation *op, Operation *earlier, Operation *loop) {
    if (isa<CheckOp>(op))
      return op->erase();
    Value value = earlier->getResult(0);
    // Sharing would keep a large array alive through the whole loop, for an occasional output.
    bool pins = loop && dimsOf(value).size() > 1 && reports.contains(op->getParentOp()) &&
                !loop->isAncestor(earlier) && !isUsedByWork(value, loop, reports);
    if (pins)
      twins.map(op->getResult(0), value);
    else
      replaceOp(op, value);
  }

  std::map<Signature, Operation *> known;
  IRMapping twins; ///< From a value that was left in place to the earlier one that it equals.
};

struct CleanUp : impl::CleanUpBase<CleanUp> {
  using CleanUpBase::CleanUpBase;

  void runOnOperation() override {
    eraseDeadOps(getOperation());
    if (!mergeEqual)
      return;
    Merger merger;
    getOperation().walk([&](scf::IfOp branch) {
      if (onlyReports(branch))
        merger.reports.insert(branch);
    });
    merger.visit(*getOperation().getBody(), nullptr);
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
