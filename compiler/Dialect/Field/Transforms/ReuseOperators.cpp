// Skips the set-up of a solver whose coefficients have not changed.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Systems/Ancestry.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_REUSEOPERATORS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// The places that set up each system.
using Sites = llvm::MapVector<SystemOp, SmallVector<SetOperatorOp>>;

/// Copies of one statement, from the calls of a pipeline or the stages of an `evolve`, become one
/// system if their operators are the same formulas.
Sites shareSystems(ModuleOp module, SymbolTable &symbols) {
  Sites sites;
  std::map<std::tuple<const void *, const void *, Fingerprint>, SystemOp> known;
  DenseMap<Attribute, SystemOp> replacements;
  module.walk([&](Operation *op) {
    if (auto invert = dyn_cast<InvertOp>(op))
      return invert.setSystem(replacements.at(invert.getSystemAttr()).getSymName());
    auto site = dyn_cast<SetOperatorOp>(op);
    if (!site)
      return;
    auto own = symbols.lookup<SystemOp>(site.getSystem());
    NamedAttrList shape(own->getAttrDictionary());
    shape.erase(SymbolTable::getSymbolAttrName());
    SystemOp shared = known
                          .try_emplace({own.getLoc().getAsOpaquePointer(),
                                        shape.getDictionary(own.getContext()).getAsOpaquePointer(),
                                        fingerprintOfOperands(site)},
                                       own)
                          .first->second;
    replacements[site.getSystemAttr()] = shared;
    site.setSystem(shared.getSymName());
    sites[shared].push_back(site);
    if (shared != own)
      symbols.erase(own);
  });
  return sites;
}

bool isInLoop(Operation *op) {
  while (op && !isLoop(op))
    op = op->getParentOp();
  return op != nullptr;
}

/// Such coefficients are out of date after every solve.
bool readsItsUnknown(SystemOp system, SetOperatorOp site) {
  return llvm::any_of(ancestorsOf(site), [&](Value value) {
    auto load = value.getDefiningOp<LoadOp>();
    return load && load.getStateAttr() == cast<RowsAttr>(system.getUnknowns()[0]).getState();
  });
}

/// Moves into a branch the formulas that only it needs. A boundary stays with its load.
void sinkInto(scf::IfOp branch, SetOperatorOp site) {
  site->moveBefore(branch.thenYield());
  const SmallVector<Value> values = ancestorsOf(site);
  for (Value value : llvm::reverse(values))
    if (Operation *op = value.getDefiningOp(); op && isFormula(op) && !isa<BoundaryOp>(op))
      if (llvm::all_of(op->getUsers(), [&](Operation *user) { return branch->isAncestor(user); }))
        op->moveBefore(&branch.thenBlock()->front());
}

class Guards {
public:
  Guards(ModuleOp module, SymbolTable &symbols)
      : module(module), symbols(symbols), everStored(statesStoredIn(module)) {}

  void guard(SystemOp system, SetOperatorOp site) {
    const SmallVector<Value> keys = keysOf(site);
    FormulaBuilder builder(site);
    StateOp ready = scalarScratch(system, "ready", builder.getI1Type());
    Value stale = builder.map(MapKind::logical_not, builder.load(ready));
    SmallVector<StateOp> memories;
    for (auto [number, key] : llvm::enumerate(keys)) {
      memories.push_back(scalarScratch(system, "key" + std::to_string(number), key.getType()));
      Value differs = builder.map(MapKind::ne, {key, builder.load(memories.back())});
      stale = builder.map(MapKind::logical_or, {stale, differs});
    }
    auto branch = scf::IfOp::create(builder, stale);
    // Outside, since a branch with no store is taken to be rare, and keeps its large arrays.
    builder.store(ready, builder.boolean(true));
    builder.setInsertionPoint(branch.thenYield());
    for (auto [memory, key] : llvm::zip(memories, keys))
      builder.store(memory, key);
    sinkInto(branch, site);
  }

  /// Counts the changes of each array that a key follows.
  void countVersions() {
    for (Operation *op : opsInOrder(module))
      for (StringAttr state : statesStoredBy(op))
        if (StateOp counter = versions.lookup(state)) {
          FormulaBuilder builder(op);
          builder.setInsertionPointAfter(op);
          builder.store(counter,
                        builder.map(MapKind::add, {builder.load(counter), builder.integer(1)}));
        }
  }

private:
  /// Scalars that decide a site's inputs: the largest formulas of scalars that can change, and the
  /// version of each array.
  SmallVector<Value> keysOf(SetOperatorOp site) {
    DenseSet<Value> changing, fromArrays;
    std::set<std::string> names;
    for (Value value : ancestorsOf(site)) {
      Operation *op = value.getDefiningOp();
      auto anyOperandIn = [&](const DenseSet<Value> &set) {
        return op && llvm::any_of(op->getOperands(), [&](Value v) { return set.contains(v); });
      };
      if (auto load = dyn_cast_or_null<LoadOp>(op); load && canChange(load)) {
        changing.insert(value);
        StringRef name = load.getState();
        name.consume_front("fusion.");
        names.insert("'" + name.str() + "'");
      }
      if (!op || anyOperandIn(changing))
        changing.insert(value);
      if (!isScalar(value.getType()) || anyOperandIn(fromArrays))
        fromArrays.insert(value);
    }
    explain(site, names.empty() ? "the solver is set up once"
                                : "the solver is set up again only if its coefficients may have "
                                  "changed with " +
                                      llvm::join(names, ", "));

    SmallVector<Value> keys;
    auto isLast = [&](Value v) { return !changing.contains(v) || !fromArrays.contains(v); };
    for (Value value : ancestorsOf(site, isLast)) {
      if (changing.contains(value) && !fromArrays.contains(value))
        keys.push_back(value);
      else if (changing.contains(value) && value.getDefiningOp<LoadOp>())
        keys.push_back(versionAt(value.getDefiningOp<LoadOp>()));
    }
    return keys;
  }

  bool canChange(LoadOp load) const {
    return symbols.lookup<StateOp>(load.getState()).getRole() != Role::param &&
           everStored.contains(load.getStateAttr().getAttr());
  }

  Value versionAt(LoadOp load) {
    FormulaBuilder builder(load);
    StateOp counter =
        scalarScratch(symbols.lookup(load.getState()), "version", builder.getI64Type());
    versions[load.getStateAttr().getAttr()] = counter;
    return builder.load(counter);
  }

  StateOp scalarScratch(Operation *owner, StringRef suffix, Type type) {
    std::string name = (SymbolTable::getSymbolName(owner).getValue() + "." + suffix).str();
    if (auto known = symbols.lookup<StateOp>(name))
      return known;
    OpBuilder builder(owner);
    auto state = StateOp::create(builder, owner->getLoc(), name, Role::scratch, type,
                                 builder.getArrayAttr({}), builder.getArrayAttr({}));
    symbols.insert(state);
    return state;
  }

  ModuleOp module;
  SymbolTable &symbols;
  DenseSet<StringAttr> everStored;
  DenseMap<StringAttr, StateOp> versions;
};

struct ReuseOperators : impl::ReuseOperatorsBase<ReuseOperators> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    Guards guards(getOperation(), symbols);
    for (auto &[system, sites] : shareSystems(getOperation(), symbols)) {
      const bool byLines = tridiagonalAxisOf(system) && readsItsUnknown(system, sites.front());
      for (SetOperatorOp site : sites)
        if (byLines)
          site->setAttr(byLinesAttrName, UnitAttr::get(&getContext()));
        else if (sites.size() > 1 || isInLoop(site))
          guards.guard(system, site);
    }
    guards.countVersions();
  }
};

} // namespace
} // namespace fusion::field
