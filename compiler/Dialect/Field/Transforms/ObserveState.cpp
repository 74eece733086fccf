// Adds the outputs by which `fusionc verify` compares two builds.
#include "Dialect/Field/Marks.h"
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/Recorder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_OBSERVESTATE
#include "Dialect/Field/Passes.h.inc"

namespace {

/// Percent-encodes a path, since '/' separates groups in the name of an HDF5 dataset.
std::string encodePath(StringRef path) {
  std::string encoded;
  for (char c : path)
    encoded += c == '/' ? "%2F" : c == '%' ? "%25" : std::string(1, c);
  return encoded;
}

class Observer {
public:
  explicit Observer(ModuleOp module) : recorder(module), module(module) {}

  void observeSteps(int64_t every) {
    auto loops = llvm::make_filter_range(recorder.entry.getOps<LoopOp>(),
                                         [](LoopOp loop) { return loop.getTime(); });
    FormulaBuilder builder(recorder.entry.front().getTerminator());
    if (!loops.empty()) {
      // The last pass reaches the exit too, so one record serves for the end as well.
      BreakUnlessOp exit = *(*loops.begin()).getBody()->getOps<BreakUnlessOp>().begin();
      builder.setInsertionPoint(exit);
      Value phase = builder.map(MapKind::mod, {recorder.step(builder), builder.integer(every)});
      Value due = builder.map(MapKind::logical_or,
                              {builder.map(MapKind::eq, {phase, builder.integer(0)}),
                               builder.map(MapKind::logical_not, exit.getCondition())});
      builder.setInsertionPointToStart(scf::IfOp::create(builder, due).thenBlock());
    }
    SmallVector<RecordItem> items;
    for (StateOp state : module.getOps<StateOp>())
      if (state.getRole() == Role::field)
        items.push_back(recorder.itemOf(builder, state));
    recorder.record(builder, "verify.steps", items);
  }

  void observeStatements(int64_t first, int64_t last) {
    StateOp sequence = recorder.declareScalar("verify.sequence", Builder(module).getI64Type());
    unsigned outputs = 0;
    for (Operation *statement : opsInOrder(recorder.entry)) {
      if (!isa<StoreOp, EvolveOp, SolveOp>(statement) || statement->getParentOfType<EvolveOp>())
        continue;
      SetVector<StateOp> fields = fieldsChangedBy(statement, recorder.symbols);
      if (fields.empty())
        continue;
      FormulaBuilder builder(statement);
      builder.setInsertionPointAfter(statement);
      Value now = recorder.step(builder);
      Value due = builder.map(MapKind::logical_and,
                              {builder.map(MapKind::ge, {now, builder.integer(first)}),
                               builder.map(MapKind::lt, {now, builder.integer(last)})});
      builder.setInsertionPointToStart(scf::IfOp::create(builder, due).thenBlock());

      auto place = statement->getLoc()->findInstanceOf<FileLineColLoc>();
      std::string lineName = "verify.line." + encodePath(place ? place.getFilename() : StringRef());
      ArrayAttr noAxes = builder.getArrayAttr({});
      for (StateOp field : fields) {
        Value number = builder.load(sequence);
        recorder.record(builder, "verify." + std::to_string(outputs++),
                        {recorder.itemOf(builder, field),
                         {lineName, noAxes, builder.integer(place ? place.getLine() : 0)},
                         {"verify.sequence", noAxes, number}});
        builder.store(sequence, builder.map(MapKind::add, {number, builder.integer(1)}));
      }
    }
  }

private:
  Recorder recorder;
  ModuleOp module;
};

struct ObserveState : impl::ObserveStateBase<ObserveState> {
  using ObserveStateBase::ObserveStateBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!module.lookupSymbol<func::FuncOp>(entryName))
      return fail("there is no function '" + entryName + "' to observe");
    if (mode == "statements")
      return Observer(module).observeStatements(first, last);
    if (mode != "steps")
      return fail("'mode' must be 'steps' or 'statements'");
    if (every < 1)
      return fail("'every' must be at least 1");
    Observer(module).observeSteps(every);
  }

  void fail(const Twine &message) {
    emitError(getOperation().getLoc(), message);
    signalPassFailure();
  }
};

} // namespace
} // namespace fusion::field
