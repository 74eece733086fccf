// Makes the faults of the language explicit, as checks.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Steering.h"
#include "Dialect/Field/Transforms/Assignment.h"
#include "Dialect/Field/Transforms/FaultShadows.h"
#include "Dialect/Field/Transforms/FaultSites.h"
#include "Dialect/Field/Transforms/Invariance.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_TRACKFAULTS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// A place in the source and a way to fail there. Copies of an op share their site.
struct Site {
  Location loc;
  StringAttr message;
};

/// What is known about a value that faults may reach.
struct Taint {
  Value shadow;
  SmallVector<int64_t, 1> ownCodes; ///< The faults of the value's own op,
  SmallVector<Value, 1> ownShadows; ///< and where each happens.
  bool scalarCauses = true;         ///< Each fault that reaches it arises in a scalar.
  bool maskable = false;            ///< Some such fault may happen and yet not reach it.
};

/// Recognises scalar formulas of params that are written alike, and so are equal everywhere.
class ParamFormulas {
public:
  explicit ParamFormulas(const SymbolTable &symbols) : symbols(symbols) {}

  void visit(Operation *op) {
    auto load = dyn_cast<LoadOp>(op);
    bool isParam = load && symbols.lookup<StateOp>(load.getState()).getRole() == Role::param;
    if (!(isParam || isFormula(op)) || !dimsOf(op->getResult(0)).empty())
      return;
    Key key{op->getName().getAsOpaquePointer(), op->getResult(0).getType().getAsOpaquePointer(),
            op->getPropertiesAsAttribute().getAsOpaquePointer()};
    for (Value operand : op->getOperands()) {
      Value first = firstLike(operand);
      if (!first)
        return;
      key.push_back(first.getAsOpaquePointer());
    }
    firsts[op->getResult(0)] = byKey.try_emplace(key, op->getResult(0)).first->second;
  }

  /// The first value that was written like this one; null if it is not such a formula.
  Value firstLike(Value value) const { return firsts.lookup(value); }

private:
  using Key = SmallVector<const void *, 6>;
  const SymbolTable &symbols;
  std::map<Key, Value> byKey;
  DenseMap<Value, Value> firsts;
};

class Tracker {
public:
  explicit Tracker(ModuleOp module)
      : symbols(module), ranges(module), invariance(module), params(symbols) {
    // Codes count down, so that `max` prefers a fault to those that follow from it.
    module.walk(
        [&](Operation *op) { nextCode += 2 * isa<MapOp, PickOp, ListItemOp, ReduceOp>(op); });
  }

  void visit(Block &block) {
    // Checks wait until a run of stores has ended, so that those stores can share a sweep.
    SmallVector<Verdict> waiting;
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
      params.visit(op);
      if (isFormula(op) || isa<ParamOp>(op)) {
        visitFormula(op);
      } else if (!isa<LoadOp>(op)) {
        visitSink(op, waiting);
        if (auto store = dyn_cast<Assignment>(op); store && !dimsOf(typeOf(store)).empty())
          continue;
        FormulaBuilder builder(op);
        emitChecks(builder, std::exchange(waiting, {}));
        for (Region &region : op->getRegions())
          for (Block &inner : region)
            visit(inner);
      }
    }
    if (!waiting.empty()) {
      FormulaBuilder builder(&block.back());
      builder.setInsertionPointToEnd(&block);
      emitChecks(builder, waiting);
    }
  }

  /// Moves into each screened branch the reductions that only it needs, and what they read.
  void sinkIntoScreens(ModuleOp module) {
    if (screens.empty())
      return;
    Invariance now(module);
    SmallVector<Operation *> ops = opsInOrder(module);
    for (Operation *op : llvm::reverse(ops)) {
      if (!isFormula(op) || op->use_empty())
        continue;
      Block *block = op->user_begin()->getBlock();
      if (screens.contains(block->getParentOp()) && now.areAdjacent(op, block->getParentOp()) &&
          llvm::all_of(op->getUsers(), [&](Operation *user) { return user->getBlock() == block; }))
        op->moveBefore(&block->front());
    }
  }

  void markArrayAlarms(ModuleOp module) {
    if (screens.empty())
      return;
    const llvm::SetVector<Value> reached = reachedByArrays(module);
    for (Operation *screen : screens)
      if (reached.contains(cast<scf::IfOp>(screen).getCondition()))
        screen->setAttr(arrayAlarmAttrName, UnitAttr::get(module.getContext()));
  }

private:
  /// A scalar fault code, and the codes that it may hold.
  struct Verdict {
    Value code;
    std::set<int64_t, std::greater<>> candidates;
  };

  Type typeOf(Assignment store) { return store.stateIn(symbols).getType(); }

  Value shadowOf(Value value) {
    auto found = taints.find(value);
    return found == taints.end() ? Value() : found->second.shadow;
  }

  Taint inheritedBy(Operation *op) {
    Taint taint;
    for (Value operand : op->getOperands())
      if (auto found = taints.find(operand); found != taints.end()) {
        taint.scalarCauses &= found->second.scalarCauses;
        taint.maskable |= found->second.maskable;
      }
    return taint;
  }

  int64_t codeFor(Location loc, StringAttr message) {
    auto [entry, isNew] = codes.try_emplace({loc, message}, nextCode);
    if (isNew)
      sites.try_emplace(nextCode--, Site{loc, message});
    return entry->second;
  }

  void visitFormula(Operation *op) {
    Value result = op->getResult(0);
    if (cleared.contains(params.firstLike(result)))
      return;
    FormulaBuilder builder(op);
    builder.setInsertionPointAfter(op);
    auto shadows = llvm::map_to_vector(op->getOperands(), [&](Value v) { return shadowOf(v); });
    Taint taint = inheritedBy(op);
    taint.shadow = spreadShadows(builder, op, shadows, symbols);
    if (taint.shadow)
      taint.maskable |= isa<BoundaryOp, ParamOp>(op) || mapOfKind(result, MapKind::select);
    for (const Fault &fault : buildFaults(builder, op, ranges, symbols)) {
      int64_t code = codeFor(op->getLoc(), builder.getStringAttr(fault.message));
      Value own = builder.zeroUnless(fault.happens, builder.integer(code));
      taint.ownCodes.push_back(code);
      taint.ownShadows.push_back(own);
      taint.scalarCauses &= dimsOf(own).empty();
      taint.shadow = joinShadows(builder, taint.shadow, own);
    }
    if (taint.shadow)
      taints[result] = taint;
  }

  /// The tainted values on which a sink depends.
  SmallVector<Value> causesOf(Operation *sink) {
    SetVector<Value> causes;
    auto addOperands = [&](Operation *op) {
      for (Value operand : op->getOperands())
        if (taints.contains(operand))
          causes.insert(operand);
    };
    addOperands(sink);
    size_t visited = 0;
    while (visited < causes.size())
      addOperands(causes[visited++].getDefiningOp());
    return SmallVector<Value>(causes.takeVector());
  }

  Value worstFaultOfStore(FormulaBuilder &builder, Assignment store) {
    Value where = store.getWhere();
    Value shadow = maskShadow(builder, where, shadowOf(store.getValue()));
    if (Value inCondition = where ? shadowOf(where) : Value()) {
      Value guards;
      for (Value term : andTerms(where))
        if (isGuard(term))
          guards = builder.both(guards, term);
      shadow = joinShadows(builder, shadow, maskShadow(builder, guards, inCondition));
    }
    return worstFault(builder, shadow, dimsOf(typeOf(store)));
  }

  void visitSink(Operation *op, SmallVector<Verdict> &waiting) {
    SmallVector<Value> causes = causesOf(op);
    if (causes.empty())
      return;
    FormulaBuilder builder(op);
    Verdict verdict;
    for (Value cause : causes)
      verdict.candidates.insert(taints[cause].ownCodes.begin(), taints[cause].ownCodes.end());
    auto store = dyn_cast<Assignment>(op);
    if (store)
      verdict.code = worstFaultOfStore(builder, store);
    else
      for (Value operand : op->getOperands())
        verdict.code = joinShadows(builder, verdict.code,
                                   worstFault(builder, shadowOf(operand), dimsOf(operand)));

    Taint taint = inheritedBy(op);
    Value where = store ? store.getWhere() : Value();
    if (!where && !taint.maskable && isa<DeclarationsOp>(op->getParentOp()))
      for (Value cause : causes)
        if (Value first = params.firstLike(cause))
          cleared.insert(first);

    if (taint.scalarCauses && sweepsEveryPass(causes, where))
      emitScreenedChecks(builder, causes, verdict);
    else
      waiting.push_back(verdict);
  }

  /// Whether a sink's verdict takes a sweep over an array that cannot be hoisted. Its causes are
  /// scalars, so only masks and pick indices can make its shadow an array, and they or the causes
  /// can make it vary.
  bool sweepsEveryPass(ArrayRef<Value> causes, Value where) {
    bool sweeps = where && !dimsOf(where).empty();
    bool varies = where && invariance.levelOf(where) > 0;
    for (Value cause : causes) {
      Operation *op = cause.getDefiningOp();
      sweeps |= !dimsOf(taints[cause].shadow).empty();
      if (!taints[cause].ownCodes.empty() && !isa<PickOp>(op))
        varies |= invariance.levelOf(cause) > 0;
      if (mapOfKind(cause, MapKind::select))
        varies |= invariance.levelOf(op->getOperand(0)) > 0;
      if (auto pick = dyn_cast<PickOp>(op))
        for (Value index : pick.getIndices())
          varies |= invariance.levelOf(index) > 0;
    }
    return sweeps && varies;
  }

  /// Looks at the arrays only if one of the scalars did fault.
  void emitScreenedChecks(FormulaBuilder &builder, ArrayRef<Value> causes, const Verdict &verdict) {
    Value any;
    for (Value cause : causes)
      for (Value own : taints[cause].ownShadows)
        any = joinShadows(builder, any, own);
    auto screen = scf::IfOp::create(builder, builder.map(MapKind::ne, {any, builder.integer(0)}));
    screens.insert(screen);
    builder.setInsertionPointToStart(screen.thenBlock());
    emitChecks(builder, verdict);
  }

  void emitChecks(FormulaBuilder &builder, ArrayRef<Verdict> verdicts) {
    for (const Verdict &verdict : verdicts)
      for (int64_t code : verdict.candidates) {
        const Site &site = sites.at(code);
        builder.setLoc(site.loc);
        Value fine = builder.map(MapKind::ne, {verdict.code, builder.integer(code)});
        CheckOp::create(builder, fine, site.message);
      }
  }

  SymbolTable symbols;
  IntRanges ranges;
  Invariance invariance;
  ParamFormulas params;
  DenseMap<Value, Taint> taints;
  DenseSet<Value> cleared; ///< Formulas of params that the declarations have already checked.
  DenseSet<Operation *> screens;
  DenseMap<std::pair<Location, StringAttr>, int64_t> codes;
  DenseMap<int64_t, Site> sites;
  int64_t nextCode = 0;
};

struct TrackFaults : impl::TrackFaultsBase<TrackFaults> {
  void runOnOperation() override {
    Tracker tracker(getOperation());
    tracker.visit(*getOperation().getBody());
    eraseDeadOps(getOperation());
    tracker.sinkIntoScreens(getOperation());
    tracker.markArrayAlarms(getOperation());
  }
};

} // namespace
} // namespace fusion::field
