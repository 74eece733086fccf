// Replaces loads by values that are already known.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_FORWARDLOADS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// The present value of each state, where it is known.
using Contents = DenseMap<StringAttr, Value>;

bool isLiteral(Value value) {
  return isa_and_nonnull<arith::ConstantOp, complex::ConstantOp, TextOp>(value.getDefiningOp());
}

class Forwarder {
public:
  explicit Forwarder(ModuleOp module) : symbols(module), everStored(statesStoredIn(module)) {}

  void visit(Block &block, Contents &contents) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (auto load = dyn_cast<LoadOp>(op))
        visitLoad(load, contents);
      else if (auto store = dyn_cast<StoreOp>(op))
        visitStore(store, contents);
      else if (auto param = dyn_cast<ParamOp>(op); param && param.getFixed())
        fixedValues.map(param.getResult(), param.getFallback());
      else if (auto declarations = dyn_cast<DeclarationsOp>(op))
        visitDeclarations(declarations, contents);
      else if (op.getNumRegions() > 0 || isa<InvertOp, RestoreOp>(op))
        visitOther(&op, contents);
    }
  }

private:
  void visitLoad(LoadOp load, Contents &contents) {
    StringAttr state = load.getStateAttr().getAttr();
    FormulaBuilder builder(load);
    Type element = elementOf(load.getResult());
    // A `field.boundary` needs a real load, and its ghosts are not zero.
    if (!everStored.contains(state) && isScalar(element) &&
        symbols.lookup<StateOp>(state).getRules().empty())
      return replaceOp(load, builder.broadcast(builder.zero(element), dimsOf(load.getResult())));
    auto [entry, isNew] = contents.try_emplace(state, load);
    if (isNew)
      return;
    Value known = entry->second;
    replaceOp(load, isLiteral(known) ? builder.clone(*known.getDefiningOp())->getResult(0) : known);
  }

  void visitStore(StoreOp store, Contents &contents) {
    StringAttr state = store.getStateAttr().getAttr();
    Type type = symbols.lookup<StateOp>(state).getType();
    if (store.getWhere() || isa<ArrayType, ListType>(type))
      contents.erase(state);
    else
      contents[state] = fixedValues.lookupOrDefault(store.getValue());
  }

  /// Only literals leave the region, since each of their uses gets a copy.
  void visitDeclarations(DeclarationsOp declarations, Contents &contents) {
    Contents inside;
    visit(*declarations.getBody(), inside);
    contents.clear();
    for (auto [state, value] : inside)
      if (isLiteral(value))
        contents[state] = value;
  }

  void visitOther(Operation *op, Contents &contents) {
    Contents before = contents;
    for (StringAttr state : statesStoredIn(op))
      contents.erase(state);
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        // A loop's body may follow its own stores; a branch cannot.
        Contents inside = isa<scf::IfOp>(op) ? before : contents;
        visit(block, inside);
      }
  }

  SymbolTable symbols;
  DenseSet<StringAttr> everStored;
  IRMapping fixedValues;
};

struct ForwardLoads : impl::ForwardLoadsBase<ForwardLoads> {
  void runOnOperation() override {
    Forwarder forwarder(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      Contents contents;
      forwarder.visit(function.front(), contents);
    }
  }
};

} // namespace
} // namespace fusion::field
