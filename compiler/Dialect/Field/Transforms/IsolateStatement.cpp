// Makes a program that runs one statement again and again on saved inputs.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/Invariance.h"
#include "Dialect/Field/Transforms/StatementData.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_ISOLATESTATEMENT
#include "Dialect/Field/Passes.h.inc"

namespace {

/// The outermost op that runs the statement several times, or null.
Operation *repeaterOf(const MarkedStatement &statement) {
  Operation *found = nullptr;
  for (Operation *op = statement.first; op; op = op->getParentOp())
    found = isLoop(op) || isa<EvolveOp>(op) ? op : found;
  return found;
}

class Isolator {
public:
  Isolator(ModuleOp module, const MarkedStatement &statement)
      : module(module), statement(statement), recorder(module), data(statement, recorder.symbols),
        declarations(*recorder.entry.getOps<DeclarationsOp>().begin()),
        builder(recorder.entry.front().getTerminator()), repeater(repeaterOf(statement)) {
    builder.setLoc(statement.place());
  }

  void run() {
    const SmallVector<Operation *> old =
        llvm::map_to_vector(llvm::drop_begin(recorder.entry.front().without_terminator()),
                            [](Operation &op) { return &op; });
    restarts = RestartsOp::create(builder, builder.getI1Type());
    readInputs();
    SetVector<StateOp> results = statement.targets(recorder.symbols);
    {
      const OpBuilder::InsertionGuard guard(builder);
      Value passes = loadNewParam("replay.passes", [](FormulaBuilder &b) { return b.integer(1); });
      Value zero = builder.integer(0), one = builder.integer(1);
      builder.setInsertionPointToStart(scf::ForOp::create(builder, zero, passes, one).getBody());
      renewInputs();
      copyFrozenValues();
      timeStatement(results);
    }
    recorder.record(builder, "replay", llvm::map_to_vector(results, [&](StateOp state) {
                      return recorder.itemOf(builder, state);
                    }));
    for (Operation *op : llvm::reverse(old))
      op->erase();
    eraseMarks(module);
    eraseUnusedDeclarations();
  }

private:
  struct Saved {
    const StatementInput *input;
    StateOp state; ///< An earlier value has a state of its own.
    Value value;
    bool varies; ///< In the whole program, it may differ each time that the statement runs.
  };

  Value loadNewParam(StringRef name, function_ref<Value(FormulaBuilder &)> makeDefault) {
    FormulaBuilder inside(declarations);
    inside.setInsertionPointToEnd(declarations.getBody());
    Value fallback = makeDefault(inside);
    StateOp state = recorder.declareScalar(name, fallback.getType());
    state.setRole(Role::param);
    inside.store(state, ParamOp::create(inside, fallback.getType(), name, fallback, "", "", false));
    return builder.load(state);
  }

  static Value text(FormulaBuilder &builder, StringRef value) {
    return TextOp::create(builder, builder.getType<TextType>(), value);
  }

  void readInputs() {
    Value path = loadNewParam("replay.inputs", [](FormulaBuilder &b) { return text(b, ""); });
    const DenseSet<StringAttr> changing =
        repeater ? statesChangedDuring(repeater, recorder.symbols) : DenseSet<StringAttr>();
    SmallVector<Attribute> listed;
    for (const StatementInput &input : data.inputs) {
      StateOp state = input.state;
      const bool varies = !repeater || changing.contains(state.getSymNameAttr());
      if (input.age > 0)
        state = scratchLike(state, "before." + std::to_string(input.age), recorder.symbols);
      Value value = ReadOp::create(builder, state.getType(), path, text(builder, input.name()),
                                   state.getOrder(), Value());
      if (!varies)
        builder.store(state, value);
      saved.push_back({&input, state, value, varies});
      listed.push_back(builder.getDictionaryAttr(
          {{"name", builder.getStringAttr(input.name())}, {"axes", state.getOrder()}}));
    }
    module->setAttr("fusion.inputs", builder.getArrayAttr(listed));
  }

  /// A replay never restarts. That branch only keeps the passes from knowing the values.
  void renewInputs() {
    auto branch = scf::IfOp::create(builder, restarts, /*withElseRegion=*/true);
    FormulaBuilder never(branch.thenYield()), always(branch.elseYield());
    for (Saved &one : saved)
      if (one.varies) {
        RestoreOp::create(never, one.state.getSymName());
        always.store(one.state, one.value);
      }
  }

  void copyFrozenValues() {
    DenseMap<Operation *, StateOp> sources;
    for (const Saved &one : saved)
      for (LoadOp load : one.input->earlierLoads)
        sources[load] = one.state;
    for (Operation *op : data.frozen) {
      Operation *copy = builder.clone(*op, copies);
      auto boundary = dyn_cast<BoundaryOp>(op);
      if (StateOp state = sources.lookup(boundary ? boundary.getInput().getDefiningOp() : op))
        copy->setAttr("state", FlatSymbolRefAttr::get(state));
    }
  }

  /// The runtime times a time loop, so the statement is the one step of such a loop.
  void timeStatement(SetVector<StateOp> &results) {
    StateOp isDue = recorder.declareScalar("replay.due", builder.getI1Type());
    builder.store(isDue, builder.boolean(true));
    auto loop = LoopOp::create(builder, /*time=*/true);
    loop->setAttr(fenceAttrName, builder.getI64IntegerAttr(repeater ? 1 : 0));
    builder.setInsertionPointToStart(&loop.getRegion().emplaceBlock());
    BreakUnlessOp::create(builder, builder.load(isDue));
    builder.store(isDue, builder.boolean(false));
    for (Operation &op : statement.ops())
      if (auto rate = dyn_cast<RateOp>(builder.clone(op, copies))) {
        results.clear();
        results.insert(storeRate(builder, rate, recorder.symbols));
        rate.erase();
      }
    // As in the whole program, each step must fill the halos of what changes.
    FormulaBuilder never(scf::IfOp::create(builder, restarts).thenYield());
    for (Saved &one : saved)
      if (one.varies && one.input->isUsedDirectly)
        RestoreOp::create(never, one.state.getSymName());
  }

  void eraseUnusedDeclarations() {
    DenseSet<StringAttr> used;
    bool callsRoutines = false;
    recorder.entry.walk([&](Operation *op) {
      op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) { used.insert(name.getAttr()); });
      if (auto map = dyn_cast<MapOp>(op))
        callsRoutines |= map.getKind() == MapKind::external;
      else if (isa<OutputStorageOp>(op))
        op->erase();
    });
    for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
      if (isa<StateOp, OutputOp>(op) && !used.contains(SymbolTable::getSymbolName(&op)))
        op.erase();
    if (!callsRoutines)
      module->removeAttr("fusion.routines");
  }

  ModuleOp module;
  MarkedStatement statement;
  Recorder recorder;
  StatementData data;
  DeclarationsOp declarations;
  FormulaBuilder builder;
  Operation *repeater;
  Value restarts;
  SmallVector<Saved> saved;
  IRMapping copies;
};

struct IsolateStatement : impl::IsolateStatementBase<IsolateStatement> {
  using IsolateStatementBase::IsolateStatementBase;

  void runOnOperation() override {
    const std::optional<MarkedStatement> chosen = chooseStatement(getOperation(), statement);
    if (!chosen)
      return signalPassFailure();
    Isolator(getOperation(), *chosen).run();
  }
};

} // namespace
} // namespace fusion::field
